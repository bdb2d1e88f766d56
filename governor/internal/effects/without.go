package effects

import "github.com/filegov/filegov/governor/model"

// Without returns the effects of whole that part lacks. Part has the others, in the same order.
func Without(whole, part []model.Effect) (rest []model.Effect) {
	for _, e := range whole {
		if len(part) > 0 && part[0].Op == e.Op && part[0].Path == e.Path && part[0].To == e.To {
			part = part[1:]
		} else {
			rest = append(rest, e)
		}
	}
	return rest
}
