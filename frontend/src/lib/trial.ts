import { problemOf } from "@/api/problem";
import type { Schema } from "@/api/types";
import { specOf } from "./serverSpec";

type Spec = Schema<"ServerSpec">;
type Warnings = { warnings: Schema<"Warning">[] };

/** The draft's definition, with a harmless stand-in for each refused field. Rows and arguments keep their places. */
function withStandIns(draft: Spec, refused: string[]): Spec {
  const isRefused = (field: string) => refused.some((other) => `${other}.`.startsWith(`${field}.`));
  const rows = (list: Schema<"RowList">) =>
    draft[list]?.map((row, index) =>
      row.secret === "" || isRefused(`${list}[${index}]`) ? { name: `STAND_IN_${index}`, value: "x" } : row,
    );
  return specOf({
    name: "loadout-stand-in",
    transport: draft.transport,
    delivery: draft.delivery,
    url: isRefused("url") ? "https://stand-in.invalid" : draft.url,
    headers: rows("headers"),
    bearerTokenEnv: isRefused("bearerTokenEnv") ? undefined : draft.bearerTokenEnv,
    command: isRefused("command") ? "x" : draft.command,
    args: draft.args?.map((arg, index) => (isRefused(`args[${index}]`) ? "x" : arg)),
    env: rows("env"),
  });
}

/** The API's warnings about a form that may be unfinished. It gives none with a refusal, so it is then asked again. */
export async function trialWarnings(draft: Spec, dryRun: (spec: Spec) => Promise<Warnings>): Promise<Warnings> {
  try {
    return await dryRun(withStandIns(draft, []));
  } catch (error) {
    const refused = problemOf(error)?.errors?.map(({ field }) => field);
    if (!refused) throw error;
    const { warnings } = await dryRun(withStandIns(draft, refused));
    // A secret's destination would be the stand-in's.
    return { warnings: warnings.filter(({ code }) => code !== "secret_destination" || !refused.includes("url")) };
  }
}
