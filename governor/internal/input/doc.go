// Package input reads plans, and refuses what can be refused without looking at the disk.
package input
