// Package judge rules on the calls that an agent's host is about to run.
package judge
