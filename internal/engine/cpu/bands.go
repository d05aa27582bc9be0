package cpu

// bandTiles is about how many tiles winogradByBands takes at once.
const bandTiles = 28

// winogradByBands is winograd for few channels. A block's transforms would not stay
// in the cache, but all the transformed weights do. So a task takes a few bands through all three steps.
func (c *CPU) winogradByBands(t tiling, y, x, packed []float32, turned bool, e ending) {
	const channels = channelGroup
	panel := c.k.Panel
	panels, size := channels/panel, channels*panel+line
	weights := c.arena.alloc(panels * points * points * size)
	defer c.arena.free(weights)
	u := rowMajor(weights.data, size) // a row for each panel and point
	c.pool.run(panels*points, func(w *worker, task int) {
		j, i := task/points, task%points
		w.transformWeights(u.from(task*points, 0), i, packed[j*channels*taps*panel:], channels, turned)
	})

	bands, group := t.Images*t.down, ceilDiv(bandTiles, t.across)
	c.pool.run(ceilDiv(bands, group), func(w *worker, task int) {
		first := task * group
		count := min(group, bands-first)

		// Each point's products take the place of the inputs of the point before.
		m := spectrum{channels: channels, row: channels, point: group*t.across*channels | line}
		m.buffer = &buffer{data: w.floats(slotSecond, (points*points+1)*m.point)}
		v := m
		v.buffer = &buffer{data: m.at(1, 0)}

		for band := range count {
			w.analyse(t, v, band*t.across, x, first+band, transforms.in, 1)
		}
		for point := range points * points {
			for j := range panels {
				w.direct(rowMajor(m.at(point, 0)[j*panel:], m.row), rowMajor(v.at(point, 0), v.row),
					rowMajor(u.from(j*points*points+point, 0).data, panel), count*t.across, panel, channels, false)
			}
		}
		for band := range count {
			w.synthesise(t, y, first+band, m, band*t.across, e)
		}
	})
}
