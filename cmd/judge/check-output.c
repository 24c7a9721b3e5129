// SPDX-License-Identifier: BSD-2-Clause
#include "check-output.h"

#include <string.h>

#include "common/metrics.h"

#define INDENT "    "

size_t count_rows(struct rows rows, const char *key, const char *text)
{
	size_t count = 0;

	for (size_t i = 0; i < rows.count; i++)
		count += !strcmp(text_of(rows.items[i], key), text);
	return count;
}

static void print_summary(const struct outcome *outcome)
{
	size_t critical = count_rows(outcome->findings, "severity", "critical");
	size_t warnings = count_rows(outcome->findings, "severity", "warning");

	if (outcome->findings.count)
		printf("%s: %zu critical, %zu warning%s; ", critical ? "CRITICAL" : "WARNING",
		       critical, warnings, warnings == 1 ? "" : "s");
	else
		printf("%s: no findings; ", outcome->status == EXIT_UNKNOWN ? "UNKNOWN" : "OK");
	printf("checks: %zu passed, %zu failed, %zu unknown, %zu skipped\n",
	       count_rows(outcome->checks, "status", "passed"),
	       count_rows(outcome->checks, "status", "failed"),
	       count_rows(outcome->checks, "status", "unknown"),
	       count_rows(outcome->checks, "status", "skipped"));
}

static void print_finding(const struct cli *cli, struct rdmainfo_object *finding)
{
	const char *severity = text_of(finding, "severity"), *label = "fix:     ";
	char *affected =
		cell_text(finding, rdmainfo_field_find(RDMAINFO_FINDING, "affected"), true);
	char *fix = must_alloc(strdup(text_of(finding, "fix"))), *rest = fix, *line;

	if (cli->color)
		printf("\033[%sm%s\033[0m", strcmp(severity, "critical") != 0 ? "33" : "31",
		       severity);
	else
		fputs(severity, stdout);
	printf(" [%s] ", text_of(finding, "id"));
	if (affected && *affected) {
		print_escaped(stdout, affected);
		fputs(": ", stdout);
	}
	print_escaped(stdout, text_of(finding, "message"));
	fputs("\n" INDENT "evidence: ", stdout);
	print_escaped(stdout, text_of(finding, "evidence"));
	for (; (line = strsep(&rest, "\n")); label = "") {
		printf("\n" INDENT "%-9s ", label);
		print_escaped(stdout, line);
	}
	putchar('\n');
	free(affected);
	free(fix);
}

static bool is_unknown_for(struct rdmainfo_object *check, const char *reason)
{
	return !strcmp(text_of(check, "status"), "unknown") &&
	       !strcmp(text_of(check, "reason"), reason);
}

/* A line for each reason, with all the checks that have it. */
static void print_unknown(struct rows checks)
{
	if (count_rows(checks, "status", "unknown"))
		puts("\nCould not check:");
	for (size_t i = 0; i < checks.count; i++) {
		const char *reason = text_of(checks.items[i], "reason") ?: "", *separator = INDENT;
		size_t first = 0;

		while (first < checks.count && !is_unknown_for(checks.items[first], reason))
			first++;
		if (first != i)
			continue;
		for (size_t j = i; j < checks.count; j++) {
			if (is_unknown_for(checks.items[j], reason)) {
				printf("%s%s", separator, text_of(checks.items[j], "id"));
				separator = ", ";
			}
		}
		fputs(": ", stdout);
		print_escaped(stdout, reason);
		putchar('\n');
	}
}

void print_text(const struct cli *cli, const struct outcome *outcome, enum verbosity verbosity)
{
	struct rows findings = rows_sorted(cli, RDMAINFO_FINDING, outcome->findings);
	struct columns columns;

	if (verbosity != QUIET || outcome->status == EXIT_UNKNOWN)
		print_summary(outcome);
	for (size_t i = 0; i < findings.count; i++) {
		if (i || verbosity != QUIET)
			putchar('\n');
		print_finding(cli, findings.items[i]);
	}
	free((void *)findings.items);
	if (verbosity == VERBOSE) {
		putchar('\n');
		columns_named(RDMAINFO_CHECK, "id,status,reason", &columns);
		table_print(cli, &columns, outcome->checks, NULL);
	} else if (verbosity == NORMAL || outcome->status == EXIT_UNKNOWN) {
		print_unknown(outcome->checks);
	}
}

void print_json(const struct cli *cli, const struct outcome *outcome)
{
	struct rows findings = rows_sorted(cli, RDMAINFO_FINDING, outcome->findings);
	struct columns columns;

	json_begin();
	columns_choose(cli, &cli->command->view, &columns);
	json_rows("findings", &columns, findings);
	columns_named(RDMAINFO_CHECK, "id,status,reason", &columns);
	json_rows("checks", &columns, outcome->checks);
	json_end();
	free((void *)findings.items);
}

/* Series must be unique, so a subject goes by the first of a check's findings that has it. */
static bool is_repeat(struct rows findings, size_t index, const char *subject)
{
	const char *id = text_of(findings.items[index], "id");
	const char *const *affected;

	while (index--) {
		if (strcmp(text_of(findings.items[index], "id"), id) != 0 ||
		    rdmainfo_get_strings(findings.items[index], "affected", &affected))
			continue;
		if (!*affected && !*subject)
			return true;
		for (; *affected; affected++)
			if (!strcmp(*affected, subject))
				return true;
	}
	return false;
}

static void print_finding_metrics(struct rows findings)
{
	static const char name[] = "rdmainfo_check_finding";

	metric_begin(name, "gauge", "1 for each port, device or file that a finding is about.");
	for (size_t i = 0; i < findings.count; i++) {
		const char *const *affected = NULL, *const whole_node[] = { "", NULL };
		struct rdmainfo_object *finding = findings.items[i];

		if (rdmainfo_get_strings(finding, "affected", &affected) || !*affected)
			affected = whole_node;
		for (; *affected; affected++)
			if (!is_repeat(findings, i, *affected))
				metric_sample(name,
					      LABELS("id", text_of(finding, "id"), "severity",
						     text_of(finding, "severity"), "subject",
						     *affected),
					      1);
	}
}

void print_metrics(const struct outcome *outcome)
{
	static const char *const statuses[] = { "passed", "failed", "unknown", "skipped" };
	static const char *const severities[] = { "warning", "critical" };

	metric_begin("rdmainfo_check_status", "gauge",
		     "1 for the status that a check has, and 0 for the others.");
	for (size_t i = 0; i < outcome->checks.count; i++)
		for (size_t j = 0; j < ARRAY_SIZE(statuses); j++)
			metric_sample(
				"rdmainfo_check_status",
				LABELS("id", text_of(outcome->checks.items[i], "id"), "status",
				       statuses[j]),
				!strcmp(text_of(outcome->checks.items[i], "status"), statuses[j]));
	metric_begin("rdmainfo_check_findings", "gauge", "Number of findings, by severity.");
	for (size_t i = 0; i < ARRAY_SIZE(severities); i++)
		metric_sample("rdmainfo_check_findings", LABELS("severity", severities[i]),
			      count_rows(outcome->findings, "severity", severities[i]));
	print_finding_metrics(outcome->findings);
}
