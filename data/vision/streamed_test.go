package vision_test

import (
	"encoding/json"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/codec/imagefile"
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
)

func stream(t *testing.T, name, cache string, options data.Options) (*data.Dataset, error) {
	t.Helper()
	parsed, err := data.ParseName(name)
	testenv.Must(t, err)
	return parsed.Source.Streamed().Load(t.Context(), data.Store{CacheDir: cache}, options)
}

func mustStream(t *testing.T, files map[string]string) *data.Dataset {
	t.Helper()
	d, err := stream(t, testenv.Folder(t, files), "", data.Options{})
	testenv.Must(t, err)
	return d
}

// levelsOf returns the bytes of some images at a side of 32 pixels.
func levelsOf(examples data.Examples, view data.View, rows ...int) (levels []float32, err error) {
	defer device.Recover(&err)
	const level = 1.0 / 255
	processor := vision.Processor{Shortest: 32, Side: 32, Filter: imagefile.Bicubic, Std: [3]float64{level, level, level}}
	batch := examples.(*vision.Set).Through(processor).NewBatch()
	batch.Load(rows, view)
	return batch.(*vision.Batch).Pixels, nil
}

func fourPhotos() map[string]string {
	return map[string]string{
		"train/a/1.jpg": testnet.JPEG(testnet.Photo(0, 1, 40, 50), 0),
		"train/a/2.png": testenv.PNG(testnet.Photo(0, 2, 40, 50)),
		"train/b/3.jpg": testnet.JPEG(testnet.Photo(1, 3, 40, 50), 0),
		"train/b/4.png": testenv.PNG(testnet.Photo(1, 4, 40, 50)),
	}
}

// decodings counts the calls of a format that only these tests know.
var decodings int

func init() {
	decode := func(io.Reader) (image.Image, error) {
		decodings++
		return image.NewGray(image.Rect(0, 0, 1, 1)), nil
	}
	size := func(io.Reader) (image.Config, error) { return image.Config{Width: 1, Height: 1}, nil }
	image.RegisterFormat("counting", "COUNTING", decode, size)
}

func TestADoubtfulFileIsDecodedOnlyOnce(t *testing.T) {
	files := fourPhotos()
	files["train/a/5.bmp"] = "COUNTING"
	folder, cache := testenv.Folder(t, files), t.TempDir()
	decodings = 0
	for range 2 {
		_, err := stream(t, folder, cache, data.Options{})
		testenv.Must(t, err)
	}
	if decodings != 1 {
		t.Errorf("it was decoded %d times", decodings)
	}
}

func TestStreamedFilesThatAreCutShortAreFoundAtOnce(t *testing.T) {
	files := fourPhotos()
	files["train/a/short.jpg"] = files["train/a/1.jpg"][:700]
	files["train/a/short.png"] = files["train/a/2.png"][:700]
	files["train/a/text.png"] = "no image"
	folder := testenv.Folder(t, files)
	_, err := stream(t, folder, "", data.Options{})
	testenv.WantError(t, err, "3 of the 7 images cannot be read", "short.jpg", "short.png", "text.png")
	d, err := stream(t, folder, "", data.Options{SkipUnreadable: true})
	testenv.Must(t, err)
	if d.Hash() != mustStream(t, fourPhotos()).Hash() {
		t.Error("the data is not that of the folder without them")
	}
}

func TestOfMetadataOnlyTheOrientationCounts(t *testing.T) {
	with := func(orientation byte) *data.Dataset {
		files := fourPhotos()
		files["test/a/5.jpg"] = testnet.JPEG(testnet.Photo(0, 1, 40, 50), orientation)
		return mustStream(t, files)
	}
	plain, upright, turned := with(0), with(1), with(6)
	if plain.Hash() != upright.Hash() || plain.Hash() == turned.Hash() {
		t.Error("the hash does not follow the pixels")
	}
	const copied = "left out 1 training example"
	if !strings.Contains(strings.Join(upright.Warnings, ""), copied) || strings.Contains(strings.Join(turned.Warnings, ""), copied) {
		t.Errorf("the warnings are %q, and with the copy turned %q", upright.Warnings, turned.Warnings)
	}
}

func TestStreamedImagesOf16BitsAreScaledAsSmallOnes(t *testing.T) {
	files := map[string]string{
		"a/1.png": grey16(100, 350), "a/2.png": grey16(200), "b/3.png": grey16(1120), "b/4.png": grey16(900, 901),
	}
	small, streamed := load(t, files), mustStream(t, files)
	form := formOf(t, streamed)
	for _, d := range []*data.Dataset{streamed, toPredict(t, form, map[string]string{"1.png": files["a/1.png"]})} {
		got, err := levelsOf(d.Examples, data.View{}, 0)
		testenv.Must(t, err)
		want := small.Examples.(*vision.Set).Images[0]
		if !slices.EqualFunc(got, want, func(x float32, y byte) bool { return x == float32(y) }) {
			t.Errorf("the first levels are %v, not %v", got[:6], want[:6])
		}
	}
}

func TestAFileThatChangesUnderARunIsNamed(t *testing.T) {
	folder := testenv.Folder(t, fourPhotos())
	d, err := stream(t, folder, "", data.Options{})
	testenv.Must(t, err)
	path := filepath.Join(folder, d.RowID(1))
	testenv.Must(t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour)))
	_, err = levelsOf(d.Examples, data.View{}, 0, 1)
	testenv.WantError(t, err, filepath.Base(path), "has changed")
}

func TestAugmentationFollowsTheKeyAndTheRow(t *testing.T) {
	d := mustStream(t, fourPhotos())
	levels := func(examples data.Examples, view data.View, rows ...int) []float32 {
		all, err := levelsOf(examples, view, rows...)
		testenv.Must(t, err)
		return all[len(all)-32*32*3:]
	}
	view := data.View{Augment: true, Key: 1}
	first, plain := levels(d.Examples, view, 2), levels(d.Examples, data.View{}, 2)
	switch {
	case !slices.Equal(first, levels(d.Examples, view, 0, 2)):
		t.Error("an image depends on its batch")
	case slices.Equal(first, plain), slices.Equal(first, levels(d.Examples, data.View{Augment: true, Key: 2}, 2)):
		t.Error("the key changes nothing")
	case !slices.Equal(plain, levels(d.Examples.(data.Augmenter).Augmented("none"), view, 2)):
		t.Error("without augmentation, training sees other pixels than evaluation")
	}
}

func TestANetThatWasTrainedOnSmallImagesGetsNewOnesAsSmall(t *testing.T) {
	d, err := stream(t, "shapes", "", data.Options{ImageSize: 100})
	testenv.Must(t, err)
	form, err := json.Marshal(d.Examples.(data.Portable).Form())
	testenv.Must(t, err)
	set := toPredict(t, form, fourPhotos()).Examples.(*vision.Set)
	if len(set.Images) != 4 || set.Side != 32 || set.Pretrained.Side != 100 {
		t.Errorf("%d images of %d pixels are scaled to %d", len(set.Images), set.Side, set.Pretrained.Side)
	}
}

func TestManyPhotosLoadInLinearTimeAndAreNotHeld(t *testing.T) {
	testenv.Full(t)
	photo := testnet.JPEG(testnet.Photo(0, 0, 160, 120), 0)
	var allocated [2]float64
	for i, count := range []int{2_000, 20_000} {
		files := map[string]string{}
		for n := range count {
			files[fmt.Sprintf("%d/%d.jpg", n%10, n)] = fmt.Sprint(photo[:len(photo)-2], n, photo[len(photo)-2:])
		}
		folder := testenv.Folder(t, files)
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		d, err := stream(t, folder, "", data.Options{})
		testenv.Must(t, err)
		runtime.GC()
		runtime.ReadMemStats(&after)
		allocated[i] = float64(after.TotalAlloc - before.TotalAlloc)
		held := (int(after.HeapAlloc) - int(before.HeapAlloc)) / d.Examples.Len()
		t.Logf("%d photos hold %d bytes each", count, held)
		if held > 1000 {
			t.Fail()
		}
		runtime.KeepAlive(files)
	}
	if allocated[1] > 12*allocated[0] {
		t.Errorf("ten times the photos allocate %.1f times as much", allocated[1]/allocated[0])
	}
}
