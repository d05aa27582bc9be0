package store

import "os"

// Sequential is a file in the folder of a run that is one of a series, to which seeds were added until
// they decided. Only its presence counts. It is no part of the run's identity or checksums.
const Sequential = "sequential"

const sequentialNote = "Seeds were added until they decided, so reports use a sequential test.\n"

// MarkSequential tells every later report that a test for a fixed number of seeds is not valid for the
// table with this run.
func (f Folder) MarkSequential() error {
	if f.Has(Sequential) {
		return nil
	}
	return os.WriteFile(f.Path(Sequential), []byte(sequentialNote), 0o666)
}
