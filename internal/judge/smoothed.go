package judge

import "github.com/curbench-go/curbench/internal/maths/lists"

// Smoothed returns the calibration with a Transition that keeps only as much of its pattern as chance
// would not give. With many classes most pairs of them have one mistake or none, and a lone mistake would
// make its own kind look likely.
//
// By chance, the counts of the kinds of mistake would vary as much as their mean. The share of their
// variance beyond that is the share of the pattern that is kept (after James and Stein).
func (c Calibration) Smoothed(labels []int) Calibration {
	classes := len(c.Transition)
	sizes := lists.Count[float64](labels, classes)
	even := uniformNoise(classes, c.Wrong)
	byChance, found := 0.0, 0.0
	for class, size := range sizes {
		for label, chance := range c.Transition[class] {
			if label != class {
				// The rows were drawn toward even noise already, which this undoes.
				excess := (size + prior) * (chance - even[class][label])
				found += excess * excess
				byChance += size * even[class][label]
			}
		}
	}
	kept := max(1-byChance/found, 0)
	for class, row := range even {
		for label := range row {
			row[label] += kept * (c.Transition[class][label] - row[label])
		}
	}
	c.Transition = even
	return c
}
