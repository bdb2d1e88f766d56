//go:build hub && linux

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/internal/dev/filetest"
)

func peakMiB(t testing.TB, d *daemon) float64 {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", d.cmd.Process.Pid))
	filetest.Check(t, err)
	status := strings.Fields(string(text))
	return parse[float64](t, status[slices.Index(status, "VmHWM:")+1]) / 1024
}

// cpuOf counts a process with the children that it has waited for. So one that has ended counts in its parent.
func cpuOf(t testing.TB, pid int) (used time.Duration) {
	const firstTime, times, tick = 13, 4, 10 * time.Millisecond
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0
	}
	for _, ticks := range strings.Fields(string(text))[firstTime:][:times] {
		used += time.Duration(parse[int](t, ticks)) * tick
	}
	return used
}

type cpuTimes struct{ hub, database time.Duration }

func (l *load) cpu() (used cpuTimes) {
	for _, d := range l.copies {
		used.hub += cpuOf(l.t, d.cmd.Process.Pid)
	}
	for pid := range strings.FieldsSeq(l.db.sql("SELECT pid FROM pg_stat_activity")) {
		used.database += cpuOf(l.t, parse[int](l.t, pid))
	}
	used.database += cpuOf(l.t, l.db.server.Process.Pid)
	return used
}

// reportCPU divides what has been used since before by so many units of work.
func (l *load) reportCPU(b *testing.B, before cpuTimes, units float64, unit string) {
	now := l.cpu()
	b.ReportMetric((now.hub-before.hub).Seconds()*1000/units, "hub-cpu-ms/"+unit)
	b.ReportMetric((now.database-before.database).Seconds()*1000/units, "database-cpu-ms/"+unit)
}
