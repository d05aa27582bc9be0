package vision_test

import (
	"fmt"
	"image/color"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// inFolders puts two images of their own into each folder. One that ends in "/" gets the classes a and b.
func inFolders(folders string) map[string]string {
	files := map[string]string{}
	for folder := range strings.SplitSeq(folders, ",") {
		classes := []string{""}
		if strings.HasSuffix(folder, "/") {
			classes = []string{"a", "b"}
		}
		for _, class := range classes {
			for i := range 2 {
				picture := plain(1, 1, color.Gray{byte(len(files))})
				files[fmt.Sprintf("%s%s/%d.png", folder, class, i)] = testenv.PNG(picture)
			}
		}
	}
	return files
}

func TestFoldersNamedForSplits(t *testing.T) {
	// Each has the classes, and how many images the training, validation and test folders give.
	for folders, want := range map[string]string{
		"training_set/,test_set/":                       "[a b] 4 0 4",
		"Train Data/,Validation Data/,Test Data/":       "[a b] 4 4 4",
		"TrainingSet/,TestSet/,single_prediction":       "[a b] 4 0 4",
		"trainset/,valset/":                             "[a b] 4 0 4",
		"train2017/,val2017/":                           "[a b] 4 0 4",
		"train/,test_images/":                           "[a b] 4 0 4",
		"train_1/,train_2/,test_1/":                     "[a b] 8 0 4",
		"training/,validation/,evaluation/":             "[a b] 4 4 4",
		"seg_train/seg_train/,seg_test/seg_test/,pred":  "[a b] 4 0 4",
		"train/train/,test/test/":                       "[a b] 4 0 4",
		"train/images/,val/":                            "[a b] 4 0 4",
		"archive/data/train/,archive/data/test/":        "[a b] 4 0 4",
		"archive/":                                      "[a b] 4 0 0",
		"training_set/,test_set":                        "[a b] 4 0 0",
		"train/,test/a/deeper":                          "[a b] 4 0 2",
		"TRAIN/,TEST/,TEST_SIMPLE/":                     "[a b] 4 0 4",
		"train,test_tube":                               "[test_tube train] 4 0 0",
		"bullet_train/,test_tube/,car/,ship/":           "[bullet_train car ship test_tube] 16 0 0",
		"bullet_train/day,freight_train/night,bus/dusk": "[bullet_train bus freight_train] 6 0 0",
		"bullet_train/,freight_train/":                  "[bullet_train freight_train] 8 0 0",
		"bullet_train/,test_tube":                       "[bullet_train test_tube] 6 0 0",
	} {
		d := load(t, inFolders(folders))
		if got := fmt.Sprint(d.Classes, len(d.Train), len(d.Valid), len(d.Test)); got != want {
			t.Errorf("%s is read as %s, not %s", folders, got, want)
		}
	}
}

func TestSplitsWithoutClassesAreRefused(t *testing.T) {
	for _, folders := range []string{"train,test", "training_set,test_set,validation_set"} {
		_, err := testenv.LoadPath(t, testenv.Folder(t, inFolders(folders)), data.Options{})
		testenv.WantError(t, err, "are named for splits", "a folder of images for each class")
	}
}

func TestAFolderThatIsTakenForASplitIsNamed(t *testing.T) {
	files := inFolders("training_set/,test_set/")
	if summary := load(t, files).Summary(); !strings.Contains(summary, `"test_set" is test data`) {
		t.Error(summary)
	}
}
