package over

import (
	"errors"
	"slices"

	"github.com/fsqlc/fsqlc/catalog/types"
	"github.com/fsqlc/fsqlc/catalog/vec"
	"github.com/fsqlc/fsqlc/runner/internal/operator"
	"github.com/fsqlc/fsqlc/runner/internal/state"
)

// byTime is OVER ordered by a time attribute. A row waits until time has passed it, goes out once,
// and stays in the frame until later rows push it out.
type byTime struct {
	*partitions
	eventTime bool
	reach     int64
	// frame holds the rows that a bounded frame has accumulated, each with its time as its word.
	frame    *state.List
	progress *state.Record
	// Rows wait in a table of their own, where the TTL of the partitions cannot take them.
	waiting *state.Keys
	queue   *state.Sorted
	timers  *state.Timers
	encoded []byte
	freed   freedRanges

	// inbox takes the rows that are ahead of the watermark, and peers has where each partition first is among those of one time.
	inbox  *state.Inbox
	peers  map[state.Key]int
	queued []state.Due
}

// The words of a partition's progress, which only a bounded frame has.
const (
	// lastFired is the time of the last timer, up to which rows are late, if hasFired is 1.
	lastFired = iota
	hasFired
	// emptyAt is when no later row's RANGE reaches back to the partition's rows, if willEmpty is 1.
	emptyAt
	willEmpty
	progressWords
)

func newByTime(p *partitions, attribute types.TimeAttribute, reach int64) *byTime {
	input := p.ctx.Inputs[0]
	o := &byTime{partitions: p, eventTime: attribute == types.Rowtime, reach: reach}
	o.frame = p.keys.List(state.Spec{Name: "frame", Types: input.Types(), Words: 1})
	o.progress = p.keys.Record(state.Spec{Name: "progress", Words: progressWords})
	o.waiting = p.ctx.State.Keys(state.Spec{Name: "waiting", Types: input.Select(p.ordinals).Types()})
	o.queue = o.waiting.Sorted(state.Spec{Name: "queue", Types: input.Types()})
	domain := state.ProcessingTime
	if o.eventTime {
		domain = state.EventTime
	}
	o.timers = o.waiting.Timers("times", domain, o.fire)
	o.inbox, o.peers = p.keys.Inbox(p.ordinals, p.ctx.Parallelism), map[state.Key]int{}
	return o
}

func (o *byTime) slidesByTime() bool { return o.reach != unbounded && !o.group.Frame.Rows }

func (o *byTime) Start() error {
	o.freed.before = o.ctx.Watermark()
	return nil
}

func (o *byTime) Process(_ int, batch *vec.Batch) error {
	if !o.eventTime {
		o.processByClock(batch)
		return o.table.Err()
	}
	times := batch.Columns[o.group.Order[0].Index]
	for _, position := range batch.Rows {
		row := int(position)
		if times.IsNull(row) {
			return errors.New("a row cannot be put in order for OVER, because its time is NULL")
		}
		time, _ := times.Timestamp(row)
		if time > o.ctx.Watermark() {
			o.inbox.Add(batch, row, time)
			continue
		}
		o.encoded = state.AppendColumns(o.encoded[:0], batch.Columns, o.ordinals, row)
		if key := o.keys.Lookup(o.encoded, 0); o.isLate(key, time) {
			o.ctx.Late(0, batch, row)
		} else {
			o.encoded = state.AppendRow(o.encoded[:0], batch.Columns, row)
			o.enqueue(key, time, o.encoded)
		}
	}
	if o.inbox.Full() {
		return o.Flush()
	}
	return nil
}

func (o *byTime) processByClock(batch *vec.Batch) {
	for i, key := range o.keys.Resolve(batch, o.ordinals) {
		o.encoded = state.AppendRow(o.encoded[:0], batch.Columns, int(batch.Rows[i]))
		if o.slidesByTime() {
			o.enqueue(key, o.ctx.Now(), o.encoded)
		} else {
			o.enter(key, o.ctx.Now(), o.encoded)
			o.emit(key, o.encoded, false)
		}
	}
}

// Flush moves the rows of the inbox into the queue.
func (o *byTime) Flush() error {
	return o.inbox.Drain(operator.EndWatermark, func(row state.Due) { o.enqueue(row.Key, row.Time, row.Row) })
}

// takeDue emits rows straight from the inbox, but for those that have to take their turn among the rows of the queue.
func (o *byTime) takeDue(due []state.Due) error {
	o.frame.PrefetchFirst(o.inbox.Keys(), 2)
	for rows := range state.ByTime(due) {
		time := rows[0].Time
		next, err := o.ctx.State.FireBefore(time)
		if err != nil {
			return err
		}
		if next < time || next == time && slices.ContainsFunc(rows, o.hasQueuedRows) {
			for _, row := range rows {
				o.enqueue(row.Key, time, row.Row)
			}
			continue
		}
		o.groupByPartition(rows)
		for len(rows) > 0 {
			key, count := rows[0].Key, 1
			for count < len(rows) && rows[count].Key == key {
				count++
			}
			o.keepFrame(key, time)
			o.emitPeers(key, time, rows[:count])
			o.noteFired(key, time)
			rows = rows[count:]
		}
	}
	return o.table.Err()
}

func (o *byTime) hasQueuedRows(row state.Due) bool {
	waiting := o.waiting.Find(o.keys.Bytes(row.Key), 0)
	return waiting != 0 && o.queue.Len(waiting) > 0
}

// groupByPartition brings each partition's rows together, where its first one is.
func (o *byTime) groupByPartition(rows []state.Due) {
	if len(rows) <= 2 {
		return
	}
	for i, row := range slices.Backward(rows) {
		o.peers[row.Key] = i
	}
	if len(o.peers) < len(rows) {
		slices.SortStableFunc(rows, func(a, b state.Due) int { return o.peers[a.Key] - o.peers[b.Key] })
	}
	for _, row := range rows {
		delete(o.peers, row.Key)
	}
}

func (o *byTime) isLate(key state.Key, time int64) bool {
	if o.reach == unbounded {
		return time <= o.ctx.Watermark()
	}
	if progress := o.progress.Get(key); progress != nil && progress[hasFired] != 0 {
		return time <= progress[lastFired]
	}
	return o.slidesByTime() && o.freed.mayReach(o.keys.Bytes(key), time)
}

func (o *byTime) enqueue(key state.Key, time int64, encoded []byte) {
	waiting := o.waiting.Lookup(o.keys.Bytes(key), 0)
	o.queue.AddAt(waiting, time, encoded)
	o.timers.Set(waiting, time)
	o.keepFrame(key, time)
}

// keepFrame puts off the emptying of a RANGE, so that it holds a row of the given time for as long as it reaches.
func (o *byTime) keepFrame(key state.Key, time int64) {
	if !o.slidesByTime() {
		return
	}
	// Half a range to spare saves a timer for most rows. It is Flink's margin too, which shows in what is late.
	if progress, _ := o.progress.Edit(key); progress[willEmpty] == 0 || progress[emptyAt] <= time+o.reach {
		progress[emptyAt], progress[willEmpty] = time+o.reach+o.reach/2+1, 1
		o.timers.Set(o.waiting.Lookup(o.keys.Bytes(key), 0), progress[emptyAt])
	}
}

func (o *byTime) fire(waiting state.Key, time int64) error {
	key := o.keys.Lookup(o.waiting.Bytes(waiting), 0)
	o.queued = o.queued[:0]
	for entry := o.queue.First(waiting); entry != 0 && o.queue.Time(entry) == time; entry = o.queue.Next(entry) {
		o.queued = append(o.queued, state.Due{Row: o.queue.Value(entry)})
	}
	o.emitPeers(key, time, o.queued)
	for range o.queued {
		o.queue.Remove(o.queue.First(waiting))
	}
	o.noteFired(key, time)
	return o.table.Err()
}

func (o *byTime) noteFired(key state.Key, time int64) {
	if o.reach == unbounded {
		return
	}
	progress, _ := o.progress.Edit(key)
	progress[lastFired], progress[hasFired] = time, 1
	if o.slidesByTime() && (progress[willEmpty] == 0 || progress[emptyAt] <= time) {
		if last := o.frame.Last(key); last != 0 && o.eventTime {
			o.freed.note(o.keys.Bytes(key), o.frame.Words(last)[0]+o.reach)
		}
		o.keys.Clear(key)
	}
}

// emitPeers emits a partition's rows of one time. In a RANGE they are all in each other's frame.
func (o *byTime) emitPeers(key state.Key, time int64, rows []state.Due) {
	if !o.group.Frame.Rows {
		for _, row := range rows {
			o.enter(key, time, row.Row)
		}
	}
	for i, row := range rows {
		if o.group.Frame.Rows {
			o.enter(key, time, row.Row)
		}
		o.emit(key, row.Row, i > 0)
	}
}

// enter adds a row to the frame, after taking out those that the frame no longer reaches.
func (o *byTime) enter(key state.Key, time int64, encoded []byte) {
	if o.reach != unbounded {
		for oldest := range o.frame.All(key) {
			if o.group.Frame.Rows && int64(o.frame.Len(key)) <= o.reach || !o.group.Frame.Rows && o.frame.Words(oldest)[0] >= time-o.reach {
				break
			}
			o.accumulate(key, o.frame.Value(oldest), types.Delete)
			o.frame.Remove(oldest)
		}
		o.frame.EditWords(o.frame.Append(key, encoded))[0] = time
	}
	o.accumulate(key, encoded, types.Insert)
}

func (o *byTime) emit(key state.Key, encoded []byte, followsPeer bool) {
	out, inputs := o.ctx.Out, len(o.ctx.Inputs[0])
	row := out.Add(types.Insert)
	state.DecodeRow(encoded, out.Columns[:inputs], row)
	o.step(key, encoded, followsPeer, out.Columns[inputs:], row)
}

// OnWatermark also emits, at the end of the input, the rows of the last millisecond of processing time.
func (o *byTime) OnWatermark(time int64) error {
	if err := o.inbox.Release(time, o.takeDue); err != nil || time != operator.EndWatermark {
		return err
	}
	return o.ctx.State.FireTimers(state.ProcessingTime, o.ctx.Now())
}
