rdmainfo-counters(1)

# NAME

rdmainfo-counters - show RDMA counters, follow their growth, or export them

# SYNOPSIS

*rdmainfo counters* [_OPTION_]... [_DEVICE_[:_PORT_]]...

# DESCRIPTION

Lists the standard counters of each port and the driver's own, under the kernel's names. The data
counters are given in bytes, where the kernel counts words of four. Nothing is ever reset.

The standard error counters are narrow, and stick at their maximum. Such a counter is marked
*SATURATED*, and its growth is unknown.

## Prometheus

*--format prometheus* prints the *node_infiniband_\** metrics of node_exporter, with the same labels
and units. A counter that node_exporter has no name for is a sample of *rdmainfo_statistic_total*,
and a saturated one also of *rdmainfo_statistic_saturated*. What cannot be read has no sample, nor
has the rate of a link that is down.

# OPTIONS

*-i*, *--interval* _SECONDS_
	Show the growth and the rate over each interval, such as 2, 0.5, 250ms or 5m. A terminal is
	redrawn. With *--json*, each interval is one line.

*-c*, *--count* _N_
	Stop after _N_ intervals.

*--name* _GLOBS_
	Read only the counters with these names, given in any case with commas between.

*-z*, *--nonzero*
	Leave out the counters that are 0 or, with *--interval*, have not grown. One that cannot be
	read stays.

*--format* _FORMAT_
	Print a *table*, *json* or *prometheus* metrics.

*--output-file* _FILE_
	Write to _FILE_, which appears whole or not at all. A new file is readable by all; one that
	is replaced keeps its mode.

@include device-options@

@include source-options@

@include output-options@

# COLUMNS

@columns@

# EXIT STATUS

@include exit-status@

# EXAMPLES

Watch what moves:

	rdmainfo counters --interval 1 --nonzero

Feed node_exporter's textfile collector, from a timer:

	rdmainfo counters --format prometheus --output-file /var/lib/node_exporter/rdma.prom

# SEE ALSO

*rdmainfo*(1), *rdmainfo-ports*(1), *rdmainfo-check*(1)
