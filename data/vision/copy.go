package vision

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/relabel"
)

// classFolders is the data.Origin of a dataset that was read from folders of images.
type classFolders struct {
	files   []*imageFile
	dataset *data.Dataset
}

func (*classFolders) Ending() string { return "" }

// Copy moves an image with a new label to that class's folder in its split. It keeps its name, unless
// another image has that.
func (c *classFolders) Copy(ctx context.Context, target string, changes relabel.Changes) error {
	taken := map[string]bool{}        // in lower case, as some file systems compare names
	folders := map[[2]string]string{} // by the path above and the class, since splits may spell it differently
	for row, file := range c.files {
		above, _ := file.aroundClass()
		folders[[2]string{above, c.dataset.Classes[c.dataset.Labels[row]]}] = file.class
		taken[strings.ToLower(file.id)] = true
	}
	for row, file := range c.files {
		if err := ctx.Err(); err != nil {
			return err
		}
		name := file.id
		class, changed := changes[row]
		if changed && class == relabel.Drop {
			continue
		}
		if changed {
			above, below := file.aroundClass()
			if folder, ok := folders[[2]string{above, class}]; ok {
				class = folder
			}
			name = freeName(path.Join(above, class, below), taken)
		}
		if err := relabel.CopyFile(filepath.Join(target, filepath.FromSlash(name)), file.path); err != nil {
			return err
		}
	}
	return nil
}

// aroundClass returns the parts of the id before and after the class's folder.
func (f *imageFile) aroundClass() (above, below string) {
	names := strings.Split(f.id, "/")
	at := len(names) - f.depth - 1
	return path.Join(names[:at]...), path.Join(names[at+1:]...)
}

func freeName(name string, taken map[string]bool) string {
	ending := path.Ext(name)
	free := name
	for number := 2; taken[strings.ToLower(free)]; number++ {
		free = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, ending), number, ending)
	}
	taken[strings.ToLower(free)] = true
	return free
}
