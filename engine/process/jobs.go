package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"indus/engine/contract"
	"indus/engine/spill"
)

const (
	maxRunningJobs = 32
	// patience is how long Output waits for news, and Input for a job to read.
	patience = 10 * time.Second
	// settle lets the rest of a burst of output arrive.
	settle = 200 * time.Millisecond
)

// Jobs implements contract.Jobs.
type Jobs struct {
	processes contract.Processes
	spillDir  string

	mutex sync.Mutex
	jobs  []*job // a job's id is its place here, from 1
}

// NewJobs returns an empty set of jobs, whose long output goes to spillDir.
func NewJobs(processes contract.Processes, spillDir string) *Jobs {
	return &Jobs{processes: processes, spillDir: spillDir}
}

// Start starts a job. Its output is kept for Output, whatever writers the launch names.
func (j *Jobs) Start(launch contract.Launch) (contract.JobInfo, error) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	running := slices.DeleteFunc(slices.Clone(j.jobs), func(old *job) bool { return !old.describe().Running })
	if len(running) >= maxRunningJobs {
		return contract.JobInfo{}, fmt.Errorf("%d jobs are running already; stop one first", maxRunningJobs)
	}

	id := strconv.Itoa(len(j.jobs) + 1)
	started := &job{
		info: contract.JobInfo{
			ID:      id,
			Command: cmp.Or(launch.Script, strings.Join(launch.Argv, " ")),
			Started: time.Now(),
		},
		spillDir: j.spillDir,
		unread:   spill.New(j.spillDir, "job-"+id),
		news:     make(chan struct{}, 1),
		done:     make(chan struct{}),
	}
	launch.Stdout, launch.Stderr = started, started
	child, err := j.processes.Start(launch)
	if err != nil {
		return contract.JobInfo{}, err
	}
	started.child = child
	go func() {
		started.code = child.Wait().Code
		close(started.done)
	}()
	j.jobs = append(j.jobs, started)
	return started.describe(), nil
}

// List describes every job, oldest first.
func (j *Jobs) List() []contract.JobInfo {
	var infos []contract.JobInfo
	for _, each := range j.all() {
		infos = append(infos, each.describe())
	}
	return infos
}

// Output returns what a job has printed since the last call. If that is nothing,
// it first waits a while for the job to print or to end.
func (j *Jobs) Output(ctx context.Context, id string) (string, contract.JobInfo, error) {
	found, err := j.find(id)
	if err != nil {
		return "", contract.JobInfo{}, err
	}
	select {
	case <-found.news:
		select {
		case <-found.done:
		case <-time.After(settle):
		}
	case <-found.done:
	case <-time.After(patience):
	case <-ctx.Done():
		return "", found.describe(), ctx.Err()
	}
	// Described first, so that a job said to have ended has no output still to come.
	info := found.describe()
	return found.take(), info, nil
}

// Input writes text to a job's stdin.
func (j *Jobs) Input(id, text string) error {
	found, err := j.find(id)
	if err != nil {
		return err
	}
	written := make(chan error, 1)
	go func() {
		_, err := io.WriteString(found.child.Stdin(), text)
		written <- err
	}()
	select {
	case err := <-written:
		if err != nil {
			return fmt.Errorf("job %s has ended, or has closed its input", id)
		}
		return nil
	case <-time.After(patience):
		return fmt.Errorf("job %s is not reading its input; the text waits until it does", id)
	}
}

// Stop ends a job, and all that it started.
func (j *Jobs) Stop(id string) (contract.JobInfo, error) {
	found, err := j.find(id)
	if err != nil {
		return contract.JobInfo{}, err
	}
	found.stop()
	return found.describe(), nil
}

// Close stops every job.
func (j *Jobs) Close() error {
	var stopping sync.WaitGroup
	for _, each := range j.all() {
		stopping.Go(func() {
			each.stop()
			each.take()
		})
	}
	stopping.Wait()
	return nil
}

func (j *Jobs) all() []*job {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return slices.Clone(j.jobs)
}

func (j *Jobs) find(id string) (*job, error) {
	jobs := j.all()
	if len(jobs) == 0 {
		return nil, errors.New("no job has been started in this session")
	}
	number, err := strconv.Atoi(id)
	if err != nil || number < 1 || number > len(jobs) {
		return nil, fmt.Errorf("there is no job %q; the ids run from 1 to %d", id, len(jobs))
	}
	return jobs[number-1], nil
}

// job is one background program. It is the writer of its own output.
type job struct {
	info     contract.JobInfo
	spillDir string
	child    contract.Child
	news     chan struct{} // holds a token while there is unread output
	done     chan struct{}
	code     int // set before done is closed

	mutex  sync.Mutex
	unread *spill.Writer
}

func (j *job) Write(data []byte) (int, error) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	select {
	case j.news <- struct{}{}:
	default:
	}
	return j.unread.Write(data)
}

// take returns the unread output, and starts afresh.
func (j *job) take() string {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	select {
	case <-j.news:
	default:
	}
	unread := j.unread
	j.unread = spill.New(j.spillDir, "job-"+j.info.ID)
	defer unread.Close()
	return unread.Text()
}

func (j *job) stop() {
	j.child.Stop()
	<-j.done
}

func (j *job) describe() contract.JobInfo {
	info := j.info
	select {
	case <-j.done:
		info.Code = j.code
	default:
		info.Running = true
	}
	return info
}
