package simd

var productCalls = map[string]func(k *Set, s *source){
	"Transpose": func(k *Set, s *source) {
		rows, cols := 1+s.IntN(26), 1+s.IntN(26)
		k.Transpose(s.floats(cols*(rows+3)), s.floats(rows*(cols+1)), rows, cols, rows+3, cols+1)
	},
	"Product": func(k *Set, s *source) {
		t := Tile{Rows: 1 + s.IntN(TileRows), Cols: 1 + s.IntN(140), Depth: s.IntN(9), Add: s.IntN(2) == 0, ReLU: s.IntN(3) == 0}
		t.ARow, t.AStep = t.Depth+1, 1
		if s.IntN(2) == 0 {
			t.ARow, t.AStep = 1, t.Rows+2
		}
		t.BStep, t.BPanel, t.CRow = t.Cols+1, k.Panel, t.Cols+2
		t.A, t.B, t.C = s.floats(100), s.floats((t.Depth+1)*t.BStep), s.floats(t.Rows*t.CRow)
		t.Bias = s.floats(t.Cols * s.IntN(2))
		k.Product(&t)
	},
}
