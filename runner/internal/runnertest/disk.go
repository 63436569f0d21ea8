package runnertest

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"testing/fstest"
	"time"

	"github.com/fsqlc/fsqlc/vfs"
)

// Disk is a file system in memory that keeps no more of vfs.FS's promises than it must. Its paths are absolute.
type Disk struct {
	mutex sync.Mutex
	files fstest.MapFS
	// synced has, for each staged file, the length that survives a power cut, or -1 where not even its name does.
	synced  map[string]int
	locked  map[string]bool
	changes int64
	// AfterChange, if set, may fail a change that has taken effect.
	AfterChange func() error
}

// NewDisk returns an empty one.
func NewDisk() *Disk {
	return &Disk{files: fstest.MapFS{}, synced: map[string]int{}, locked: map[string]bool{}}
}

// LosePower drops some or all of what was not synced. choose returns a number below its argument.
func (d *Disk) LosePower(choose func(int) int) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, name := range slices.Sorted(maps.Keys(d.synced)) {
		data, synced := d.files[name].Data, d.synced[name]
		if length := synced + choose(len(data)-synced+1); length < 0 {
			d.remove(name)
		} else {
			// What was not synced may also come back as garbage.
			kept := max(synced, 0)
			d.set(name, append(bytes.Clone(data[:kept]), bytes.Repeat([]byte{'?'}, length-kept)...))
		}
	}
}

func key(name string) string { return strings.TrimPrefix(path.Clean(name), "/") }

func (d *Disk) set(name string, data []byte) {
	d.changes++
	d.files[name] = &fstest.MapFile{Data: data, ModTime: time.Unix(d.changes, 0)}
}

func (d *Disk) remove(name string) {
	delete(d.files, name)
	delete(d.synced, name)
}

func (d *Disk) change(work func() error) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if err := work(); err != nil || d.AfterChange == nil {
		return err
	}
	return d.AfterChange()
}

func missing(name string) error { return &fs.PathError{Op: "use", Path: name, Err: fs.ErrNotExist} }

type openFile struct{ *bytes.Reader }

func (openFile) Close() error { return nil }

// Open implements vfs.FS.
func (d *Disk) Open(name string) (vfs.File, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if file := d.files[key(name)]; file != nil {
		return openFile{bytes.NewReader(file.Data)}, nil
	}
	return nil, missing(name)
}

// Stat implements vfs.FS.
func (d *Disk) Stat(name string) (fs.FileInfo, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.stat(key(name))
}

// stat spares MapFS its search through all files, where it can.
func (d *Disk) stat(name string) (fs.FileInfo, error) {
	if file := d.files[name]; file != nil {
		return fstest.MapFS{name: file}.Stat(name)
	}
	return d.files.Stat(name)
}

// List implements vfs.FS.
func (d *Disk) List(folder string) ([]fs.DirEntry, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.files.ReadDir(key(folder))
}

// MakeFolder implements vfs.FS.
func (d *Disk) MakeFolder(name string, _ vfs.Access) error {
	return d.change(func() error {
		d.files[key(name)] = &fstest.MapFile{Mode: fs.ModeDir}
		return nil
	})
}

// Put implements vfs.FS.
func (d *Disk) Put(name string, _ vfs.Access, fill func(io.Writer) error) error {
	var content bytes.Buffer
	if err := fill(&content); err != nil {
		return err
	}
	return d.change(func() error {
		_, err := d.stat(path.Dir(key(name)))
		if err == nil {
			d.set(key(name), content.Bytes())
		}
		return err
	})
}

// Copy implements vfs.FS.
func (d *Disk) Copy(from, to string) error {
	content, err := vfs.ReadFile(d, from)
	if err != nil {
		return err
	}
	return vfs.WriteFile(d, to, vfs.Private, content)
}

// Remove implements vfs.FS.
func (d *Disk) Remove(names ...string) error {
	return d.change(func() error {
		for _, name := range names {
			d.remove(key(name))
		}
		return nil
	})
}

// RemoveFolder implements vfs.FS.
func (d *Disk) RemoveFolder(folder string) error {
	return d.change(func() error {
		for name := range d.files {
			if strings.HasPrefix(name+"/", key(folder)+"/") {
				d.remove(name)
			}
		}
		return nil
	})
}

type appender struct {
	*Disk
	name string
}

func (a appender) Write(data []byte) (int, error) {
	return len(data), a.change(func() error {
		if a.files[a.name] == nil {
			return missing(a.name)
		}
		a.set(a.name, slices.Concat(a.files[a.name].Data, data))
		return nil
	})
}

func (a appender) Sync() error {
	return a.change(func() error {
		if a.files[a.name] == nil {
			return missing(a.name)
		}
		a.synced[a.name] = len(a.files[a.name].Data)
		return nil
	})
}

// Stage implements vfs.FS.
func (d *Disk) Stage(hidden, _ string) (vfs.Appender, error) {
	return appender{d, key(hidden)}, d.change(func() error {
		d.set(key(hidden), nil)
		d.synced[key(hidden)] = -1
		return nil
	})
}

// Publish implements vfs.FS.
func (d *Disk) Publish(files ...vfs.Staged) error {
	return d.change(func() error {
		for _, staged := range files {
			file := d.files[key(staged.Hidden)]
			if file == nil {
				continue
			}
			if int64(d.synced[key(staged.Hidden)]) < staged.Size {
				return errors.New(staged.Hidden + " is published before it was synced")
			}
			d.set(key(staged.Final), file.Data[:staged.Size])
			d.remove(key(staged.Hidden))
		}
		return nil
	})
}

type unlock func()

func (u unlock) Close() error {
	u()
	return nil
}

// Lock implements vfs.FS.
func (d *Disk) Lock(name string) (io.Closer, error) {
	set := func(locked bool) (was bool) {
		d.mutex.Lock()
		defer d.mutex.Unlock()
		was, d.locked[name] = d.locked[name], locked
		return was
	}
	if set(true) {
		return nil, vfs.ErrLocked
	}
	return unlock(func() { set(false) }), nil
}

type scratchFile struct{ bytes.Buffer }

func (f *scratchFile) ReadAt(data []byte, offset int64) (int, error) {
	return bytes.NewReader(f.Bytes()).ReadAt(data, offset)
}

func (*scratchFile) Close() error { return nil }

// Scratch implements vfs.FS.
func (*Disk) Scratch(string) (vfs.ScratchFile, error) { return &scratchFile{}, nil }

// TempFolder implements vfs.FS, but that its result reaches only the machine's files.
func (*Disk) TempFolder(string) (vfs.FS, string, error) { return vfs.Local().TempFolder("") }

// NativePath fails, since the files are on no disk.
func (*Disk) NativePath(string) (string, error) { return "", errors.ErrUnsupported }

// Confined returns false.
func (*Disk) Confined() bool { return false }
