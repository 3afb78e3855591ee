; SPDX-License-Identifier: MIT

# NAME

@NAME@

# SYNOPSIS

@SYNOPSIS@

# DESCRIPTION

Checks each GPU for access, support, the power level on AMD, and metric sets
and permissions on Intel, and says whether sampling, thread traces, queries and
PC sampling would work. Then it checks gpuprof's own parts and LLVM. Run it as
the user who will profile.

A check is _ok_, _unsupported_ (nothing would help), _limited_ (something
optional is missing) or _broken_. Where a command would fix it, that is printed
on a line of its own, to be pasted into a shell.

@DETAILS@

# OPTIONS

@OPTIONS@

# ENVIRONMENT

*GPUPROF_METRICS*
	The default of *--metrics*.

*GPUPROF_LLVM*
	The libLLVM that disassembles shaders. By default it is the newest one found.

*XDG_DATA_DIRS*, *XDG_DATA_HOME*, *GPUPROF_DISABLE*
	They decide whether the Vulkan loader finds and loads the layer.

# FILES

_/dev/dri/renderD\*_
	The GPUs. The user must be allowed to read and write them.

_/dev/kfd_
	AMD's compute driver, for PC sampling.

_/sys/class/drm/renderD\*/device/power\_dpm\_force\_performance\_level_
	An AMD GPU's power level.

_PREFIX/share/gpuprof/metrics/oa-\*.xml_
	Intel's metric sets, from IGT or Mesa, unless *--metrics* names a folder.

# EXIT STATUS

*0*
	Something can be profiled, and no check is broken.

*1*
	Otherwise.

*2*
	Wrong usage.

# EXAMPLES

@EXAMPLES@

# SEE ALSO

*gpuprof*(1), *gpuprof-devices*(1), *gpuprof-record*(1)

_docs/capturing.md_ in gpuprof's source.
