import type { Schema } from "@/api/types";
import type { Form } from "@/hooks/useForm";
import { DestinationsInput } from "./DestinationsInput";
import { SecretValueInput } from "./SecretValueInput";

type Values = { value: string; destinations: string[] };

interface Props {
  form: Pick<Form<Values>, "values" | "set" | "error">;
  /** Whether there is a value already, which an empty field keeps. */
  isSet: boolean;
  /** Whether it is for all projects. */
  everywhere: boolean;
  file: boolean;
  uses?: Schema<"SecretUse">[];
}

/** A user's own value of a secret, and where it may go. */
export function PersonalFields({ form, isSet, everywhere, file, uses }: Props) {
  return (
    <>
      <SecretValueInput
        label={isSet ? "New value" : "Value"}
        description={isSet && "Leave it empty to keep your current value."}
        data-autofocus
        file={file}
        value={form.values.value}
        error={form.error("value")}
        onChange={(value) => form.set({ value })}
      />
      <DestinationsInput
        description={
          everywhere
            ? "The only origins that get it, such as https://mcp.example.com. The gateway sends it, so it never enters a task."
            : "Your value goes only here, and so does a new one. If a server moves elsewhere, you are asked to confirm."
        }
        uses={everywhere ? undefined : uses}
        value={form.values.destinations}
        error={form.error("destinations")}
        onChange={(destinations) => form.set({ destinations })}
      />
    </>
  );
}
