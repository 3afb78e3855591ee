; SPDX-License-Identifier: MIT

# NAME

@NAME@

# SYNOPSIS

@SYNOPSIS@

# DESCRIPTION

Matches the counters and ranges of _OLD_ and _NEW_ by name, and shows what
changed, with the spread between frames. Each counter knows which direction is
worse. It says so if the captures are of different chips, or if only one is
simulated. *--fail-over* makes it a gate for CI.

@DETAILS@

# OPTIONS

@OPTIONS@

# ENVIRONMENT

*GPUPROF_METRICS*
	The default of *--metrics*.

*TMPDIR*
	Where a piped input is copied, and where large indices go.

# FILES

_PREFIX/share/gpuprof/metrics/oa-\*.xml_
	Intel's metric sets, from IGT or Mesa, unless *--metrics* names a folder.

# EXIT STATUS

*0*
	The captures were compared, and nothing got worse by more than *--fail-over*.

*1*
	An input is damaged or cannot be read, or *--fail-over* cannot be decided.

*2*
	Wrong usage.

*3*
	A value got worse by more than *--fail-over* and the noise.

# EXAMPLES

@EXAMPLES@

# SEE ALSO

*gpuprof*(1), *gpuprof-record*(1), *gpuprof-report*(1)

_docs/reading.md_ in gpuprof's source.
