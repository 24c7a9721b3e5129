// SPDX-License-Identifier: BSD-2-Clause
/* Puts the result together: the verdicts, the figures and the remarks. */
#include <errno.h>

#include "mesh/analysis/blame.h"
#include "mesh/analysis/marks.h"
#include "mesh/analysis/pairs.h"
#include "mesh/analysis/rails.h"
#include "mesh/analysis/report-links.h"
#include "mesh/analysis/report-ports.h"

#define FAR_BELOW_LINK 0.75

static void judge_paths(struct report *report)
{
	const struct mesh_analysis *analysis = report->analysis;

	for (size_t i = 0; i < analysis->path_count; i++) {
		struct mesh_path *path = &analysis->paths[i];
		double expected[2];

		if (path->state != MESH_PATH_MEASURED)
			continue;
		for_each_side(side) {
			uint32_t port = path_end(path, side);
			double given = given_mark(analysis, port);

			expected[side] =
				given > 0 ? given
					  : analysis->types[analysis->ports[port].type].median_mbps;
		}
		path->expected_mbps = MIN(expected[SEND], expected[RECEIVE]);
		path->slow = !report->evidence.paths[i].fast;
	}
}

/* The median still finds a slow port, but it cannot show that a share of the link is reached. */
static void doubt_ports_without_link_rate(struct report *report)
{
	const struct mesh_analysis *analysis = report->analysis;

	for (uint32_t i = 0; analysis->options.min_share > 0 && i < analysis->port_count; i++)
		if (report->ports[i].verdict == MESH_PASSED && given_mark(analysis, i) <= 0)
			report->ports[i].verdict = MESH_IN_DOUBT;
}

static enum mesh_verdict judge_node(const struct report *report, const struct mesh_node *node)
{
	enum mesh_verdict worst = MESH_UNTESTED;
	bool untested = false;

	if (node->lost)
		return MESH_DEAD;
	for (uint32_t i = 0; i < node->port_count; i++) {
		worst = MAX(worst, report->ports[node->ports[i]].verdict);
		untested |= report->ports[node->ports[i]].verdict == MESH_UNTESTED;
	}
	return worst == MESH_UNUSED || (worst == MESH_PASSED && untested) ? MESH_UNTESTED : worst;
}

/* Of each port's best rates. In a retry, a port may have had more than its usual share. */
static double median_rate(struct report *report)
{
	const struct mesh_analysis *analysis = report->analysis;
	double *rates = NEW_ARRAY(&report->analysis->result, double, analysis->port_count);
	size_t count = 0;

	if (!rates)
		return 0;
	for (uint32_t i = 0; i < analysis->port_count; i++)
		if (report->ports[i].send_mbps > 0 || report->ports[i].receive_mbps > 0)
			rates[count++] = analysis->types[analysis->ports[i].type].median_mbps;
	sort_rates(rates, count);
	return quantile(rates, count, 0.5);
}

static void remark_on_types(struct report *report)
{
	struct mesh_analysis *analysis = report->analysis;
	bool *seen = NEW_ARRAY(&analysis->result, bool, analysis->type_count);

	for (uint32_t i = 0; seen && i < analysis->port_count; i++) {
		const struct mesh_port *port = &analysis->ports[i];
		const struct port_type *type = &analysis->types[port->type];

		if (report->ports[i].send_mbps <= 0 || seen[port->type] ||
		    given_mark(analysis, i) > 0)
			continue;
		seen[port->type] = true;
		if (analysis->options.min_share > 0)
			add_remark(report, TEXT(report,
						"ports such as %s have no known link rate, so no "
						"share of it can pass; give the mark as a rate",
						port_text(analysis, i)));
		else if (type->median_mbps < FAR_BELOW_LINK * port->link_mbps)
			add_remark(
				report,
				TEXT(report,
				     "the median of ports such as %s is %s, far below their link "
				     "rate of %s; a fault that they all have is not found this way",
				     port_text(analysis, i), rate_text(analysis, type->median_mbps),
				     rate_text(analysis, port->link_mbps)));
	}
}

/*
 * An adapter that the node no longer sees has no port that could fail. But the node may also have
 * been built without it, so it is in doubt and no suspect.
 */
static void remark_on_missing_ports(struct report *report, uint32_t number, bool *on_rail,
				    enum mesh_verdict *nodes)
{
	struct mesh_analysis *analysis = report->analysis;
	const struct rail *rail = &analysis->rails[number];
	struct port_list lacking = { 0 }; /* a port of each such node */

	if (2 * rail->port_count <= analysis->node_count)
		return;
	memset(on_rail, 0, analysis->node_count * sizeof(*on_rail));
	for (uint32_t i = 0; i < analysis->port_count; i++)
		on_rail[analysis->ports[i].info.node] |= analysis->ports[i].rail == number;
	for (uint32_t i = 0; i < analysis->node_count; i++) {
		if (on_rail[i] || analysis->nodes[i].lost || !analysis->nodes[i].port_count)
			continue;
		add_to_list(report, &lacking, analysis->nodes[i].ports[0]);
		nodes[i] = MAX(nodes[i], MESH_IN_DOUBT);
	}
	if (lacking.count)
		add_remark(report, TEXT(report,
					"%s %s no port on the rail of %s, unlike most nodes, so an "
					"adapter may be missing",
					nodes_text(analysis, lacking.items, lacking.count),
					lacking.count == 1 ? "has" : "have",
					port_text(analysis, rail->order[0])));
}

static void add_remarks(struct report *report, enum mesh_verdict *nodes)
{
	struct mesh_analysis *analysis = report->analysis;
	bool *on_rail = NEW_ARRAY(&analysis->result, bool, analysis->node_count);

	remark_on_types(report);
	for (uint32_t i = 0; on_rail && i < analysis->rail_count; i++)
		remark_on_missing_ports(report, i, on_rail, nodes);
	for (uint32_t i = 0; i < analysis->type_count; i++)
		if (analysis->types[i].congested) {
			add_remark(report, "nodes that are neighbours by name or in topology.conf "
					   "do not share a leaf, so the test needs more rounds; a "
					   "correct topology.conf helps");
			break;
		}
	if (analysis->soak_cut_short)
		add_remark(report, TEXT(report, "the soak ended early, at the limit of %zu paths",
					analysis->path_count));
}

static int compare_suspects(const void *left, const void *right, void *context)
{
	const struct mesh_analysis *analysis = context;
	const struct mesh_suspect *a = left, *b = right;
	uint32_t a_node = a->port_count ? analysis->ports[a->ports[0]].info.node : a->node;
	uint32_t b_node = b->port_count ? analysis->ports[b->ports[0]].info.node : b->node;

	return COMPARE(b->dead, a->dead) ?: COMPARE(a_node, b_node) ?: COMPARE(a->port, b->port)
	       ?: strcmp(a->message, b->message);
}

static void write_result(struct report *report, enum mesh_verdict *nodes,
			 struct mesh_result *result)
{
	struct mesh_analysis *analysis = report->analysis;

	judge_paths(report);
	report_ports(report);
	report_links(report);
	doubt_ports_without_link_rate(report);
	for (uint32_t i = 0; i < analysis->node_count; i++)
		nodes[i] = judge_node(report, &analysis->nodes[i]);
	add_remarks(report, nodes);
	if (report->suspect_count)
		qsort_r(report->suspects, report->suspect_count, sizeof(*report->suspects),
			compare_suspects, analysis);
	*result = (struct mesh_result){
		.suspects = report->suspects,
		.suspect_count = report->suspect_count,
		.remarks = report->remarks.items,
		.remark_count = report->remarks.count,
		.ports = report->ports,
		.nodes = nodes,
		.port_count = analysis->port_count,
		.node_count = analysis->node_count,
		.rail_count = analysis->rail_count,
		.round_count = analysis->round_count,
		.median_mbps = median_rate(report),
	};
	for (uint32_t i = 0; i < analysis->port_count; i++) {
		result->ports_passed += report->ports[i].verdict == MESH_PASSED;
		result->ports_untested += report->ports[i].verdict == MESH_UNTESTED;
		result->ports_unused += report->ports[i].verdict == MESH_UNUSED;
	}
}

int mesh_conclude(struct mesh_analysis *analysis, struct mesh_result *result)
{
	struct report report = { analysis };
	enum mesh_verdict *nodes;
	int error;

	arena_free(&analysis->result);
	analysis->result = (struct arena){ 0 };
	report.ports = NEW_ARRAY(&analysis->result, struct mesh_port_result, analysis->port_count);
	nodes = NEW_ARRAY(&analysis->result, enum mesh_verdict, analysis->node_count);
	void_interrupted_paths(analysis);
	error = mesh_match_rails(analysis)
			?: assign_blame(analysis, analysis->phase != PHASE_DONE, &report.evidence);
	if (!error && report.ports && nodes)
		write_result(&report, nodes, result);
	arena_free(&report.evidence.arena);
	return error ?: analysis->result.exhausted ? -ENOMEM : 0;
}
