/** Whether a text is a whole date, as against one that is half typed. */
const isDay = (text: string) => /^[12]\d{3}-\d\d-\d\d$/.test(text);

/** The start of a day, or of one that many days later, in the user's own time zone. */
export function startOfDay(day: string | undefined, daysLater = 0): string | undefined {
  if (!day || !isDay(day)) return undefined;
  const start = new Date(`${day}T00:00`);
  start.setDate(start.getDate() + daysLater);
  return start.toJSON() ?? undefined;
}

/** A time as an input of the type datetime-local shows it. */
export function localMinute(time: string | undefined): string {
  const moment = new Date(time ?? Number.NaN);
  return new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16) ?? "";
}

/** The time that such an input means, or nothing while it is half typed. */
export function momentOf(minute: string): string | undefined {
  return isDay(minute.slice(0, 10)) ? (new Date(minute).toJSON() ?? undefined) : undefined;
}
