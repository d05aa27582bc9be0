//go:build linux

package cli_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// limited returns a command of curbench under a limit of the shell's.
func limited(limit, arguments string) *exec.Cmd {
	return exec.Command("sh", "-c", fmt.Sprintf("trap '' XFSZ; ulimit %s; exec curbench %s", limit, arguments))
}

// A limit on the size of files stands in for a full disk.
func TestAFullDiskLosesNoResult(t *testing.T) {
	run := trained(t)
	result := testenv.Read(t, run, "result.json")
	refuses(t, limited("-f 8", smallRun+" --rerun"), "cannot write")
	if output := command(t, smallRun); !strings.Contains(output, "stored result") || testenv.Read(t, run, "result.json") != result {
		t.Errorf("the old result is gone:\n%s", output)
	}
	command(t, "evaluate "+run)

	command(t, "report --output report.html")
	report := testenv.Read(t, "report.html")
	refuses(t, limited("-f 1", "report --output report.html"), "cannot write report.html")
	if testenv.Read(t, "report.html") != report {
		t.Error("the old report is gone")
	}
}

func TestOutputMayBeALinkOrADevice(t *testing.T) {
	trained(t)
	testenv.Must(t, os.WriteFile("real.md", nil, 0o600))
	testenv.Must(t, os.Symlink("real.md", "link.md"))
	command(t, "report --output link.md")
	info, err := os.Stat("real.md")
	testenv.Must(t, err)
	if info.Size() == 0 || info.Mode() != 0o600 {
		t.Errorf("the link's file has %d bytes and the mode %v", info.Size(), info.Mode())
	}
	if output := command(t, "report --output /dev/stdout"); !strings.Contains(output, "motifs, gcn") {
		t.Errorf("the report is %q", output)
	}
}

func TestAnInterruptedRerunKeepsTheOldResultAndResumes(t *testing.T) {
	t.Chdir(t.TempDir())
	const long = "run --data motifs --net gcn --epochs 40"
	words := strings.Fields(command(t, long+" --quiet"))
	run := words[len(words)-1]
	result, weights := testenv.Read(t, run, "result.json"), testenv.Read(t, run, "best.safetensors")

	rerun := curbenchWith(long + " --rerun")
	wait := start(t, rerun, "epoch 1/")
	testenv.Must(t, rerun.Process.Signal(os.Interrupt))
	if log := wait(); !strings.Contains(log, "without --rerun goes on") || testenv.Read(t, run, "result.json") != result {
		t.Fatalf("the old result is gone:\n%s", log)
	}
	command(t, "evaluate "+run)
	log := command(t, long)
	if !strings.Contains(log, "resuming") || testenv.Read(t, run, "result.json") == result || testenv.Read(t, run, "best.safetensors") != weights {
		t.Errorf("the rerun did not go on to the same weights:\n%s", log)
	}
	if _, err := os.Stat(filepath.Join(run, "replacement")); err == nil {
		t.Error("the replacement is still there")
	}
}

func TestARunThatOutgrowsMemoryIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	// V's hidden layer takes 400 KB for each example of a batch, several times over.
	const sweep = "sweep --data motifs --net gcn --epochs 1 --seeds 1,2 --jobs 1 --threads 1 --batch-size 1600 " +
		"--method mw_net,spl --set mw_net.hidden=100000"
	refuses(t, limited("-d 1000000", sweep),
		"mw_net hidden=100000 epochs 1 batch-size 1600 seed 2: out of memory: the run needs at least",
		"lower --batch-size", "6 runs: 4 new, 0 stored, 2 failed")
}

func TestTheAdvisedBatchSizeFits(t *testing.T) {
	testenv.Full(t)
	t.Chdir(t.TempDir())
	const run = "run --data shapes --net resnet18 --epochs 1 --batch-size "
	for _, limit := range []string{"-d 2000000", "-v 4000000"} {
		output, _ := limited(limit, run+"100000").CombinedOutput()
		advice := regexp.MustCompile(`needs about [\d.]+ GB.*lower --batch-size from 100000 to about (\d+)`).FindSubmatch(output)
		if advice == nil {
			t.Fatalf("under ulimit %s it said:\n%.2000s", limit, output)
		}
		testenv.Run(t, limited(limit, run+string(advice[1])))
	}
}

func TestASweepSaysThatItWaits(t *testing.T) {
	run := store.Folder(trained(t))
	testenv.Must(t, run.Remove(store.ResultFile))
	unlock, err := run.Lock(t.Context(), nil)
	testenv.Must(t, err)
	message := "waiting for another run that is working on " + string(run)
	wait := start(t, curbenchWith("sweep --data motifs --net gcn --epochs 2 --seeds 42"), message)
	unlock()
	if log := wait(); !strings.Contains(log, message) || !strings.Contains(log, "1 new") {
		t.Errorf("the log is %s", log)
	}
}

// onTerminal returns all that a command shows on a terminal.
func onTerminal(t *testing.T, arguments ...string) string {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("there are no terminals:", err)
	}
	defer master.Close()
	testenv.Must(t, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	testenv.Must(t, err)
	terminal, err := os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|unix.O_NOCTTY, 0)
	testenv.Must(t, err)

	command := exec.Command("curbench", arguments...)
	command.Env = append(os.Environ(), "TERM=dumb") // the bar has control characters of its own
	command.Stdout = terminal
	command.Stderr = terminal
	testenv.Must(t, command.Start())
	testenv.Must(t, terminal.Close())
	shown, _ := io.ReadAll(master) // it ends in an error when the command does
	_ = command.Wait()
	return string(shown)
}

const vocabulary = "[PAD]\n[UNK]\n[CLS]\n[SEP]\ngood\nbad\nfilm\n"

func TestControlCharactersDoNotReachTheTerminal(t *testing.T) {
	const name, class = "a\x1b[2J\r.csv", "b\x1b]0;title\a\u009b"
	table := "text,label\n"
	for i := range 30 {
		table += fmt.Sprintf("good film %d,%s\nbad film %d,c\n", i, class, i)
	}
	t.Chdir(testenv.Folder(t, map[string]string{name: table, "words/vocab.txt": vocabulary}))
	check := func(want string, arguments ...string) {
		shown := strings.ReplaceAll(onTerminal(t, arguments...), "\r\n", "\n")
		if strings.ContainsAny(shown, "\x1b\a\r\u009b") || !strings.Contains(shown, want) {
			t.Errorf("%q showed %q", arguments, shown)
		}
	}
	check(`a\x1b[2J\r.csv`, "run", "--data", name, "--net=lstm", "--pretrained=words", "--epochs=1")
	check(`a\x1b[2J\r.csv`, "sweep", "--data", name, "--net=lstm", "--pretrained=words", "--epochs=1", "--seeds=1")
	check(`no\x1b.csv`, "run", "--data", "no\x1b.csv", "--net", "lstm")
	runs, _ := filepath.Glob("runs/*seed42*")
	check(`b\x1b]0;title\a\u009b`, "examples", runs[0])
	check(`b\x1b]0;title\a\u009b`, "predict", runs[0], name)
	if !strings.Contains(command(t, "examples "+runs[0]), class) {
		t.Error("a pipe does not get the class as it is")
	}
}
