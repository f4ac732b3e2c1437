/** Whether a text is a whole date, as against one that is half typed. */
const isDay = (text: string) => /^[12]\d{3}-\d\d-\d\d$/.test(text);

/** The start of a day, or of one that many days later, in the user's own time zone. */
export function startOfDay(day: string | undefined, daysLater = 0): string | undefined {
  if (!day || !isDay(day)) return undefined;
  const start = new Date(`${day}T00:00`);
  start.setDate(start.getDate() + daysLater);
  return start.toJSON() ?? undefined;
}
