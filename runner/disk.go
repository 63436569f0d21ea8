package runner

import (
	"cmp"
	"slices"
	"sync"

	"github.com/fsqlc/fsqlc/catalog/settings"
	"github.com/fsqlc/fsqlc/runner/internal/state"
	"github.com/fsqlc/fsqlc/runner/internal/state/paging"
	"github.com/fsqlc/fsqlc/vfs"
)

// overflow is the place on disk for the state that does not fit in memory. Its files have no names, so none outlives the process.
type overflow struct {
	job *Job
	// folder is made when a store first needs it.
	folder func() (string, error)
	mutex  sync.Mutex
	pages  *paging.File
}

func (j *Job) limitMemory() {
	o := &overflow{job: j, folder: sync.OnceValues(j.scratchFolder)}
	j.atEnd(o.close)
	for _, n := range j.nodes {
		if !n.hasState() {
			continue
		}
		for _, store := range n.Stores {
			store.KeepWithin(j.config.memory, state.Overflow{NewFile: o.newFile, Map: o.mapPages})
			j.atEnd(func() error { store.Release(); return nil })
		}
	}
}

func (o *overflow) newFile() (vfs.ScratchFile, error) {
	folder, err := o.folder()
	if err != nil {
		return nil, err
	}
	return o.job.options.Files.Scratch(folder)
}

func (o *overflow) mapPages(bytes int) ([]byte, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.pages == nil {
		folder, err := o.folder()
		if err == nil && folder != "" {
			folder, err = o.job.options.Files.NativePath(folder)
		}
		if err != nil {
			return nil, err
		}
		o.pages = paging.In(folder)
	}
	return o.pages.Map(bytes)
}

func (o *overflow) close() error {
	if o.pages == nil {
		return nil
	}
	return o.pages.Close()
}

// scratchFolder returns "" for the machine's temporary folder.
func (j *Job) scratchFolder() (folder string, _ error) {
	if folder = j.config.stateDir; folder != "" {
		if err := j.options.Files.MakeFolder(folder, vfs.Private); err != nil {
			return "", err
		}
	} else if j.folder != nil {
		if _, err := j.options.Files.NativePath(j.folderPath); err == nil {
			folder = j.folderPath
		}
	}
	j.note("state-on-disk", "state has outgrown its memory, and the rest goes to %s", cmp.Or(folder, "the temporary folder"))
	return folder, nil
}

func (j *Job) checkScratchFolders() error {
	folders := []string{j.config.stateDir}
	for _, n := range j.nodes {
		folders = append(folders, settings.SpillFolder.Get(n.Settings))
	}
	for _, folder := range slices.Compact(folders) {
		if err := j.checkAllowed(folder); err != nil {
			return err
		}
	}
	return nil
}
