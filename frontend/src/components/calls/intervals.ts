const daySeconds = 86_400;

const formatter = (options: Intl.DateTimeFormatOptions) => new Intl.DateTimeFormat(undefined, options);
const date = { month: "short", day: "numeric" } as const;
const time = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
// A bucket of a day is a day of UTC, and west of Greenwich its local start would name the day before.
const utcDay = formatter({ ...date, timeZone: "UTC" });
const localTime = formatter(time);
export const localMoment = formatter({ ...date, ...time });

/** How to bound and name the buckets of a chart, each given by its start. */
export function intervals(bucketSeconds: number, buckets: number) {
  const endOf = (start: string) => new Date(Date.parse(start) + bucketSeconds * 1000);
  const byDay = bucketSeconds % daySeconds === 0;
  const ticks = byDay ? utcDay : bucketSeconds * (buckets - 1) > daySeconds ? localMoment : localTime;
  return {
    bounds: (start: string) => ({ since: start, until: endOf(start).toISOString() }),
    tick: (start: string) => ticks.format(new Date(start)),
    title: (start: string) =>
      byDay ? `${utcDay.format(new Date(start))} (UTC)` : localMoment.formatRange(new Date(start), endOf(start)),
  };
}
