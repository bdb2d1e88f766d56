package upkeep

// VersionGrace lets a test shorten the time for which keep_size drops nothing.
var VersionGrace = &versionGrace
