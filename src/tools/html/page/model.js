/* SPDX-License-Identifier: MIT */

/* From the data block's compact tables and series to what the sections draw. */

const DATA = JSON.parse(document.getElementById("data").textContent);
const BUCKET_PARTIAL = 1 << 15;

function flagNames(bits) {
   return DATA.flag_names.filter((name, bit) => bits & 1 << bit);
}

/* An object for each row. The last columns of ranges, which users name, go into `values`. */
function records(table) {
   if (!table)
      return [];

   const own = table.columns.slice(0, table.columns.length - (table.num_counters ?? 0));
   return table.rows.map(row => ({...Object.fromEntries(own.map((name, i) => [name, row[i]])),
                                  values: row.slice(own.length)}));
}

function groupBy(items, getKey) {
   const groups = new Map();

   for (const item of items) {
      const key = getKey(item);
      (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
   }
   return groups;
}

function highest(items, getValue) {
   return items.reduce((most, item) => Math.max(most, getValue(item) ?? -Infinity), -Infinity);
}

/* The first index below count for which the test holds, given that it then holds for the rest. */
function firstIndex(count, test) {
   let low = 0, high = count;

   while (low < high) {
      const middle = (low + high) >> 1;
      if (test(middle))
         high = middle;
      else
         low = middle + 1;
   }
   return low;
}

/* A series' charts, each with buckets of {begin, end, min, mean, max, flags}. */
function unpackCharts(series) {
   return series.charts.map(chart => {
      let end = series.start ?? 0, flags = 0, change = 0;

      const buckets = chart.values.map((value, i) => {
         const begin = end + series.times[2 * i];
         const [min, mean, max] = Array.isArray(value) ? value : [value, value, value];

         end = begin + series.times[2 * i + 1];
         if (chart.flags[change] === i) {
            flags = chart.flags[change + 1];
            change += 2;
         }
         return {begin, end, min, mean, max, flags};
      });
      return {name: chart.name, unit: chart.unit, kind: series.kind, axis: series.axis, buckets,
              numSamples: series.samples, peak: highest(buckets, bucket => bucket.max),
              floor: -highest(buckets, bucket => bucket.min == null ? null : -bucket.min),
              flags: buckets.reduce((all, bucket) => all | bucket.flags, 0)};
   });
}

/* The ranges, with `begin` and `end` for those that have a place in time. */
function unpackRanges(capture) {
   const extents = new Map(records(capture.extents).map(extent => [extent.index, extent]));
   const ranges = records(capture.ranges);
   const slowFrames = new Set(records(capture.summary).filter(row => row.section === "Slow frames")
                                                      .map(row => row.name));

   for (const range of ranges) {
      const {begin_ns: begin, end_ns: end, duration_ns: length} = extents.get(range.index) ?? range;

      range.title = range.name ?? `${range.kind} ${range.index}`;
      if (range.kind === "frame" && slowFrames.has(range.title))
         range.name = range.title += " (slow)";
      if (end != null && (begin != null || length != null))
         [range.begin, range.end] = [begin ?? end - length, end];
      else if (begin != null && length != null)
         [range.begin, range.end] = [begin, begin + length];
   }
   return ranges;
}
