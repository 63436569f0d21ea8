package jdbc

import (
	"container/list"
	"sync"
	"time"

	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/internal/specs"
	"github.com/fsqlc/fsqlc/runner/format"
)

// cache keeps the answers that were used last. A nil cache keeps none.
type cache struct {
	maxRows                 int64
	afterWrite, afterAccess time.Duration
	keepsMisses             bool

	mutex   sync.Mutex
	entries map[string]*list.Element
	byUse   list.List
	rows    int64
}

type cacheEntry struct {
	key           string
	rows          *vec.Batch
	written, used time.Time
}

func (e *cacheEntry) weight() int64 {
	if e.rows == nil {
		return 1
	}
	return int64(e.rows.Len())
}

func newCache(options format.Options) *cache {
	c := &cache{entries: map[string]*list.Element{}}
	if specs.JDBCCache.Get(options) == specs.PartialCache {
		c.maxRows, c.keepsMisses = specs.JDBCCacheRows.Get(options), specs.JDBCCacheMisses.Get(options)
		c.afterWrite, c.afterAccess = specs.JDBCCacheAfterWrite.Get(options), specs.JDBCCacheAfterAccess.Get(options)
	} else {
		c.maxRows, c.keepsMisses = specs.JDBCOldCacheRows.Get(options), specs.JDBCOldCacheMisses.Get(options)
		c.afterWrite = specs.JDBCOldCacheTTL.Get(options)
	}
	if c.maxRows <= 0 {
		return nil
	}
	return c
}

func (c *cache) hasExpired(e *cacheEntry, now time.Time) bool {
	return c.afterWrite > 0 && now.Sub(e.written) >= c.afterWrite || c.afterAccess > 0 && now.Sub(e.used) >= c.afterAccess
}

func (c *cache) get(key string) (*vec.Batch, bool) {
	if c == nil {
		return nil, false
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	element, now := c.entries[key], time.Now()
	if element == nil || c.hasExpired(element.Value.(*cacheEntry), now) {
		return nil, false
	}
	entry := element.Value.(*cacheEntry)
	entry.used = now
	c.byUse.MoveToFront(element)
	return entry.rows, true
}

func (c *cache) put(key string, rows *vec.Batch) {
	if rows == nil && !c.keepsMisses {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if old := c.entries[key]; old != nil {
		c.remove(old)
	}
	now := time.Now()
	entry := &cacheEntry{key: key, rows: rows, written: now, used: now}
	c.entries[entry.key], c.rows = c.byUse.PushFront(entry), c.rows+entry.weight()
	for oldest := c.byUse.Back(); oldest != nil; oldest = c.byUse.Back() {
		if c.rows <= c.maxRows && !c.hasExpired(oldest.Value.(*cacheEntry), now) {
			break
		}
		c.remove(oldest)
	}
}

func (c *cache) remove(element *list.Element) {
	entry := c.byUse.Remove(element).(*cacheEntry)
	delete(c.entries, entry.key)
	c.rows -= entry.weight()
}
