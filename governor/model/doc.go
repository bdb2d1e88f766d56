// Package model holds the nouns of filegov and their JSON: plans, requests,
// reviews, rules and errors. It touches no file. Package governor has the
// same names as aliases, so most programs need not import this one.
package model
