package checkpoint

import "time"

// isRacy reports whether a file that was read from the time began on could
// change again and keep its ctime, because the disk's clock had not moved on.
func isRacy(ctime int64, began time.Time) bool {
	changed := time.Unix(0, ctime)
	const skew = time.Minute // of a file server's clock
	return changed.After(began.Add(-tickOf(ctime))) && changed.Before(began.Add(skew))
}

// tickOf returns the most by which a time on disk may lag behind the clock. The
// kernel stamps files by a clock that moves every 10 ms at worst, and a round
// number suggests a disk that keeps only one or two seconds.
func tickOf(stamp int64) time.Duration {
	if stamp%int64(10*time.Millisecond) == 0 {
		return 2*time.Second + 20*time.Millisecond
	}
	return 20 * time.Millisecond
}
