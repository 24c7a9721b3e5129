// SPDX-License-Identifier: BSD-2-Clause
#include "link/metrics-cables.h"

#include <inttypes.h>

#include "common/metrics.h"

#define NUMBER_SIZE sizeof("18446744073709551615")

/* A metric, or one of its thresholds. An entry without a name continues the one before. */
struct series {
	const char *key, *threshold, *name, *help;
};

static const struct series cable_gauges[] = {
	{ .key = "temperature_c",
	  .name = "rdmainfo_module_temperature_celsius",
	  .help = "Temperature of the module." },
	{ .key = "temperature_warning_c",
	  "high_warning",
	  "rdmainfo_module_temperature_threshold_celsius",
	  "The module's own thresholds for its temperature." },
	{ .key = "temperature_alarm_c", "high_alarm" },
	{ 0 },
};

static const struct series lane_gauges[] = {
	{ .key = "rx_power_dbm",
	  .name = "rdmainfo_lane_rx_power_dbm",
	  .help = "Received power of a lane in use; -40 means no light." },
	{ .key = "rx_low_alarm_dbm",
	  "low_alarm",
	  "rdmainfo_lane_rx_power_threshold_dbm",
	  "The module's own thresholds for received power." },
	{ .key = "rx_low_warning_dbm", "low_warning" },
	{ .key = "rx_high_warning_dbm", "high_warning" },
	{ .key = "rx_high_alarm_dbm", "high_alarm" },
	{ .key = "tx_power_dbm",
	  .name = "rdmainfo_lane_tx_power_dbm",
	  .help = "Transmitted power of a lane in use; -40 means no light." },
	{ .key = "tx_low_alarm_dbm",
	  "low_alarm",
	  "rdmainfo_lane_tx_power_threshold_dbm",
	  "The module's own thresholds for transmitted power." },
	{ .key = "tx_low_warning_dbm", "low_warning" },
	{ .key = "tx_high_warning_dbm", "high_warning" },
	{ .key = "tx_high_alarm_dbm", "high_alarm" },
	{ 0 },
};

static const struct count {
	const char *key, *name, *help;
} counts[] = {
	{ .key = "flaps", "rdmainfo_link_flaps_total", "Times that the link has gone down." },
	{ .key = "fec_corrected_bits",
	  "rdmainfo_fec_corrected_bit_errors_total",
	  "Received bits that FEC has corrected." },
	{ .key = "fec_corrected_blocks",
	  "rdmainfo_fec_corrected_blocks_total",
	  "Received blocks that FEC has corrected." },
	{ .key = "fec_uncorrectable_blocks",
	  "rdmainfo_fec_uncorrectable_blocks_total",
	  "Received blocks that FEC could not correct." },
};

static const char *digits(uint64_t number, char text[NUMBER_SIZE])
{
	snprintf(text, NUMBER_SIZE, "%" PRIu64, number);
	return text;
}

#define LABELS_OF(row, ...)                                                                \
	LABELS("device", text_of(row, "device"), "netdev", text_of(row, "netdev"), "port", \
	       digits(number_of(row, "port", 0), (char[NUMBER_SIZE]){ 0 }), __VA_ARGS__)

static void print_identities(struct rows cables, bool needs_module)
{
	static const char name[] = "rdmainfo_cable_info";
	bool has_begun = false;

	for (size_t i = 0; i < cables.count; i++) {
		struct rdmainfo_object *cable = cables.items[i];

		if (!text_of(cable, "form_factor") && (needs_module || !text_of(cable, "fec")))
			continue;
		if (!has_begun)
			metric_begin(name, "gauge", "The module, and the FEC mode; always 1.");
		has_begun = true;
		metric_sample(name,
			      LABELS_OF(cable, "fec", text_of(cable, "fec"), "vendor",
					text_of(cable, "vendor"), "part_number",
					text_of(cable, "part_number"), "serial_number",
					text_of(cable, "serial_number")),
			      1);
	}
}

static void print_counts(struct rows cables, const struct count *count)
{
	bool has_begun = false;
	uint64_t value;

	for (size_t i = 0; i < cables.count; i++) {
		if (rdmainfo_get_u64(cables.items[i], count->key, &value))
			continue;
		if (!has_begun)
			metric_begin(count->name, "counter", count->help);
		has_begun = true;
		metric_sample(count->name, LABELS_OF(cables.items[i], NULL), value);
	}
}

/* A lane that is not in use is left out, so that an alert needs no exception for it. */
static void print_gauges(struct rows rows, const struct series *series, bool are_lanes)
{
	bool has_begun = false;

	for (const struct series *metric = series; series->key; series++) {
		if (series->name) {
			metric = series;
			has_begun = false;
		}
		for (size_t i = 0; i < rows.count; i++) {
			struct rdmainfo_object *row = rows.items[i];
			char lane[NUMBER_SIZE];
			double value;

			if ((are_lanes && !is_true(row, "in_use")) ||
			    rdmainfo_get_double(row, series->key, &value))
				continue;
			if (!has_begun)
				metric_begin(metric->name, "gauge", metric->help);
			has_begun = true;
			metric_sample_real(
				metric->name,
				LABELS_OF(row, "lane",
					  are_lanes ? digits(number_of(row, "lane", 0), lane)
						    : NULL,
					  "threshold", series->threshold),
				value);
		}
	}
}

static void print_readings(const struct cli *cli, struct rows cables)
{
	print_gauges(cables, cable_gauges, false);
	print_gauges(rows_list(rdmainfo_host(cli->ctx), RDMAINFO_LANE), lane_gauges, true);
}

void print_cable_metrics(const struct cli *cli)
{
	struct rows cables = rows_list(rdmainfo_host(cli->ctx), RDMAINFO_CABLE);

	print_identities(cables, false);
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		print_counts(cables, &counts[i]);
	print_readings(cli, cables);
}

void print_module_metrics(const struct cli *cli)
{
	struct rows cables = rows_list(rdmainfo_host(cli->ctx), RDMAINFO_CABLE);

	print_identities(cables, true);
	print_readings(cli, cables);
}
