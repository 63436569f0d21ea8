package operator

// Lead keeps a stray row that is dated far ahead of the clock from moving a watermark, which would make all later
// rows late. The zero value follows any time.
type Lead struct {
	// Limit is how many milliseconds a time may be ahead of both the clock and the watermark.
	Limit int64
	// Stray is told of each row that is not followed.
	Stray func()
	// Restored returns the watermark that the job resumed with, which is never far ahead.
	Restored func() int64
	// inARow counts such rows since the watermark last moved.
	inARow int
	// timely says that the stream has had a time that was not ahead of the clock.
	timely bool
}

// trustedInARow is the number of such rows after which a stream that has had no other is taken to be ahead as a whole.
const trustedInARow = 100

// IsTimely reports whether a time is not far ahead of the clock.
func (l *Lead) IsTimely(time, now int64) bool { return l.Limit == 0 || time-l.Limit <= now }

// Follows reports whether a watermark should move to a later time.
func (l *Lead) Follows(time, watermark, now int64) bool {
	if timely := l.IsTimely(time, now); timely || time-l.Limit <= watermark {
		l.inARow, l.timely = 0, l.timely || timely
		return true
	}
	if l.inARow++; l.inARow > trustedInARow && !l.timely && l.Restored() == NoWatermark {
		l.inARow = 0
		return true
	}
	l.Stray()
	return false
}
