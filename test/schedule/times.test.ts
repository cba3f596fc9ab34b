import { expect, test } from "vitest";
import { cronTimes, nextCronTime } from "../../src/schedule/cron-times.ts";

/** A Friday. */
const now = new Date(2026, 11, 25, 6, 10, 30);

test.each([
  ["* * * * *", [2026, 11, 25, 6, 11]],
  ["7-59/15 * * * *", [2026, 11, 25, 6, 22]],
  ["30 2 * * mon-fri", [2026, 11, 28, 2, 30]],
  ["0 0 * * 7", [2026, 11, 27, 0, 0]],
  ["5,0 9 1 JAN *", [2027, 0, 1, 9, 0]],
  ["0 0 13 * sat", [2026, 11, 26, 0, 0]],
  ["0 0 */2 * sat", [2027, 0, 9, 0, 0]],
  ["0 0 29 2 *", [2028, 1, 29, 0, 0]],
])("cron next runs %s at %j", (expression, [year = 0, month = 0, ...rest]) => {
  expect(nextCronTime(expression, now)).toEqual(new Date(year, month, ...rest));
});

test.each([
  "* * * *",
  "60 * * * *",
  "*/0 * * * *",
  "5/2 * * * *",
  "9-1 * * * *",
  "0 0 30 2 *",
  "* * * * fry",
  "* * * * * reboot",
  "@reboot",
  "",
])("the cron times %j are refused", (calendar) =>
  expect(() => cronTimes({ name: "a", when: { calendar } })).toThrow("cron cannot run at"),
);

test.each([60, 120, 900, 1800, 3600, 4 * 3600, 86_400])(
  "every %i seconds is evenly spaced under cron",
  (every) => {
    const expression = cronTimes({ name: "kubectl-cleanup", when: { every } });
    let time = nextCronTime(expression, now);
    for (let count = 0; count < 32; count++) {
      const next = nextCronTime(expression, time);
      expect(next.getTime() - time.getTime()).toBe(every * 1000);
      time = next;
    }
  },
);

test("two schedules of one interval start at different times", () => {
  const [one, other] = ["kubectl-cleanup", "expire"].map((name) => cronTimes({ name, when: { every: 900 } }));
  expect(one).not.toBe(other);
});
