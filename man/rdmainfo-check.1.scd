rdmainfo-check(1)

# NAME

rdmainfo-check - find faults, and say how to fix them

# SYNOPSIS

*rdmainfo check* [_OPTION_]... [_DEVICE_[:_PORT_]]...

# DESCRIPTION

Looks for the faults that stop or slow RDMA jobs on this node, and changes nothing. Each finding has
a stable id, a severity, the evidence that was read, and a fix. A fix is lines for a shell: commands,
which mostly need root, and comments for what needs hands. One cause gives one finding.

Each check ends as *passed*, *failed*, *unknown* (it could not read what it needs) or *skipped*
(it was not asked for, or has nothing to look at). An unknown check is listed apart, and changes the
exit status only with *--only*.

Unless told what to expect, it compares like ports: those of one board id, link layer and role.
Management ports, bridges to NVSwitches, idle virtual functions and the devices that a container was
not given are left alone, unless *NCCL_IB_HCA* or *UCX_NET_DEVICES* names them.

# OPTIONS

*-l*, *--list*
	List the checks, and run none. With *--json* or *-O*, each comes with its rule.

*--only* _IDS_, *--skip* _IDS_
	Run only these checks, or all but these, with commas between. Both may be repeated.
	*--skip component* saves the scan of libraries, which takes most of the time.

*--fail-on* _SEVERITY_
	The least severity that changes the exit status: *warning*, the default, *critical* or
	*never*. *info* is the same as *warning*, since no check gives less.

*--expect-ports* _N_
	Expect at least _N_ active ports, at the expected rate if there is one.
	Management ports do not count. Where adapters share PCIe switches with GPUs,
	only the ports of that fabric do.

*--expect-rate* _GBPS_
	Expect at least this rate, in Gb/s, on the compute fabric. That is the ports that share a
	PCIe switch with a GPU, if any do; and of these the InfiniBand ones, if there are any.

*--expect-firmware* _VERSIONS_
	Expect one of these versions, with commas between, on the compute fabric.

*--expect* _SNAPSHOT_
	Expect the active ports, link layers, rates, MTUs, PCIe links and firmware of the good node
	that *rdmainfo-snapshot*(1) recorded. Devices are matched by name.

*-i*, *--interval* _SECONDS_
	Judge error counters by their growth over this time, such as 5, 250ms or 2m. A saturated
	counter makes its check unknown. Without this option or the next, no counter is read.

*--since* _SNAPSHOT_
	Judge them by their growth since this snapshot, which must be of the same boot.

*--fabric*
	Ask the other end of each InfiniBand cable what it supports, with read-only management
	packets, and say which end holds a link down. This needs access to the umad device.

*--pid* _PID_
	Judge by the limits, environment, files and device nodes of this process. Its device
	cgroup is not seen, and if it has its own network namespace, the checks of GIDs are unknown.

*-q*, *--quiet*
	Print only the findings, and so nothing on a healthy node. Status 3 is still explained,
	and an expectation that cannot be verified is named on stderr.

*-v*, *--verbose*
	Also print how each check went.

*--format* _FORMAT_
	*table* prints a row for each finding, as *-o* and *-r* do. *json* is *--json*.
	*prometheus* prints the gauges *rdmainfo_check_status*, *rdmainfo_check_findings* and
	*rdmainfo_check_finding*.

*--output-file* _FILE_
	Write to _FILE_, replacing it in one step, as node_exporter's textfile collector needs.

@include device-options@

@include source-options@

@include output-options@

# COLUMNS

@columns@

# EXIT STATUS

*0*
	No finding reaches *--fail-on*.

*1*
	The worst finding is a warning.

*2*
	There is a critical finding.

*3*
	Bad usage, nothing could be checked, or a check that *--only* names is unknown.

# EXAMPLES

In a Slurm prolog:

```
rdmainfo check -q --fail-on critical --expect-ports 8 --expect-rate 400
```

Why does a running job fall back to TCP?

```
rdmainfo check --pid 4711
```

# SEE ALSO

*rdmainfo*(1), *rdmainfo-predict*(1), *rdmainfo-snapshot*(1), *rdmainfo-components*(1)
