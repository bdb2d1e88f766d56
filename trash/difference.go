package trash

import (
	"strconv"

	"github.com/filegov/filegov/internal/disk/paths"
)

// difference lists the changes that make the disk like the virtual tree.
func (p *planner) difference() error {
	indexes := map[*node]int{}
	var lodgers []*node
	for _, n := range p.tree.Touched() {
		c, err := p.changeFor(n)
		if err != nil {
			return err
		}
		if c == nil {
			continue
		}
		p.unlockAround(n)
		indexes[n] = len(p.m.Changes)
		p.m.Changes = append(p.m.Changes, c)
		if n.Parent() == nil {
			n.Data.step.keptBy = len(p.m.Changes)
		} else if c.To == "" {
			lodgers = append(lodgers, n)
		}
	}
	for _, n := range lodgers {
		top, rel := topOf(n)
		c := p.m.Changes[indexes[n]]
		c.Lodged = true
		c.lodging = &lodging{indexes[top], rel}
	}
	p.listModes()
	p.listDirTimes()
	return nil
}

// topOf returns the outermost node above n, and n's path below it.
func topOf(n *node) (top *node, rel string) {
	for top = n; top.Parent() != nil; top = top.Parent() {
		rel = paths.Join(top.Name, rel)
	}
	return top, rel
}

// isWanted reports whether n ends up in the tree or in the new slot. The rest
// are saved versions that were looked at and stay in the content store.
func (p *planner) isWanted(n *node) bool {
	top := n
	for top.Parent() != nil {
		top = top.Parent()
	}
	return top.Origin == "/" || top.Data.step != nil
}

// changeFor returns the change that takes n where the virtual tree has it, or nil.
func (p *planner) changeFor(n *node) (*change, error) {
	if n.AtHome() || !p.isWanted(n) {
		return nil, nil
	}
	step := n.Data.step
	if saved := n.Data.saved; saved != nil {
		if n.Parent() == nil && !n.Mode.IsDir() { // the content store has it already
			step.Stored = []storedEntry{{Version: saved}}
			return nil, nil
		}
		if n.Parent() != nil && n.Parent().Data.saved != nil { // it is made with its directory
			return nil, nil
		}
	}
	c := &change{To: paths.Text(p.tree.Path(n)), fileVersion: p.glance(n), Owner: n.Data.layer.Origin, near: string(step.From + step.To)}
	if step.isMove() {
		c.near = string(step.To)
	}
	switch {
	case n.Data.saved != nil:
		c.stage = stageSaved(n)
		return c, nil
	case n.Data.made != nil:
		c.Parent = true
		c.stage = stageStandIn(n)
		p.listStandIn(n.Data.made, c.To)
		return c, nil
	}
	c.Restores = p.locationOf(n.Origin)
	if c.Restores == "" {
		c.From = paths.Text(n.Origin)
		c.Parent = step.Parent && c.To == ""
	}
	if !c.isDir() || c.Restores == "" && !c.Parent {
		return c, nil
	}
	// The journal checks these by their digests: one must be empty when it is
	// taken, and the other unchanged if it has to be rolled back.
	gone, _ := n.Differences()
	state, err := p.measureOnDisk(n, gone, false)
	c.fileVersion = versionOf(state)
	return c, err
}

func (p *planner) listStandIn(model *dirModel, path paths.Text) {
	for _, origin := range model.takers {
		if p.m.standIns == nil {
			p.m.standIns = map[Token][]paths.Text{}
		}
		p.m.standIns[origin] = append(p.m.standIns[origin], path)
	}
}

// passingItem starts the name of an item that is not on the disk: a later layer
// of the same job restored it, or the content store has it.
const passingItem = "passing-"

// linkSteps tells the layers' steps where their items are, now that the changes have been given theirs.
func (p *preparation) linkSteps() error {
	passing := 0
	for _, l := range p.m.Layers {
		for _, c := range l.Steps {
			switch {
			case c.To != "":
			case c.keptBy > 0:
				c.Item = p.m.Changes[c.keptBy-1].Item
			default:
				passing++
				c.Item = paths.Text(string(p.m.Token) + "/" + passingItem + strconv.Itoa(passing))
			}
			if c.restoresStep != nil {
				c.Restores = c.restoresStep.Item
			}
		}
	}
	return nil
}
