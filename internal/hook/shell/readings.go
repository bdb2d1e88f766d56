package shell

import "slices"

// Some command lines can be read in two ways, and the text does not say which
// is right. An option that we do not know may take the next word as its value:
//
//	rsync -a --delete src/ dst/ --modify-window 1
//
// copies into "1" if it does not, and deletes from dst if it does. A Mac may
// have BSD's cp or GNU's. A program's description asks about each such question
// with otherwise, which first answers no. The description is then run again for
// every other combination of answers, and what any of them destroys is at risk.

// maxReadings is enough for ten questions in one command.
const maxReadings = 1 << 10

// A reading is one way to settle the questions about a command line.
type reading struct {
	flipped []string // the questions that are settled the less usual way
	met     []string // all that were asked about, in order
}

// otherwise reports whether this reading settles the named question the less usual way.
func (c *call) otherwise(question string) bool {
	if !slices.Contains(c.reading.met, question) {
		c.reading.met = append(c.reading.met, question)
	}
	return slices.Contains(c.reading.flipped, question)
}

// asBSD reports whether this reading takes the program for BSD's.
func (c *call) asBSD() bool { return c.env.BSD && c.otherwise("BSD") }

// followReadings runs a program's description for each reading. The first one,
// which is c's own, gives the outcome and the output.
func (c *call) followReadings(run program) {
	fresh := *c
	changes := c.disk.changes
	history := c.earlier
	run(c)
	if len(c.reading.met) == 0 {
		return
	}
	historyAfter := c.earlier
	guessing := c.guessing
	c.guessing = true
	todo := c.reading.next()
	for count := 1; len(todo) > 0 && c.spend(1); count++ {
		if count == maxReadings {
			c.stop(tooManyReadings(c.name))
		}
		c.notPlan()
		c.disk.doubtAfter(changes)
		c.earlier = history
		other := fresh
		other.reading = todo[0]
		c.with(streams{in: c.streams.in}, func() { run(&other) })
		todo = append(todo[1:], other.reading.next()...)
	}
	c.disk.doubtAfter(changes)
	c.earlier = historyAfter
	c.guessing = guessing
}

// next returns the readings that differ from r in one question met after its last flipped one.
func (r reading) next() (readings []reading) {
	start := 0
	if len(r.flipped) > 0 {
		start = slices.Index(r.met, r.flipped[len(r.flipped)-1]) + 1
	}
	for _, question := range r.met[start:] {
		if !slices.Contains(r.flipped, question) {
			readings = append(readings, reading{flipped: append(slices.Clip(r.flipped), question)})
		}
	}
	return readings
}

func tooManyReadings(program string) *RefusalError {
	refusal := tooLarge(program + " has too many options that may or may not take the next word as their value")
	refusal.Hint = "join each long option to its value, as in --name=value"
	return refusal
}
