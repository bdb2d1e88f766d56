// Package upkeep lists and purges the trash, and checks and repairs a home.
package upkeep
