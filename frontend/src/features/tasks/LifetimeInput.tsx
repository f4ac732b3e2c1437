import { Group, NumberInput, Select } from "@mantine/core";

const unitSeconds = { minutes: 60, hours: 3600, days: 86_400 };

export interface Lifetime {
  /** Empty stands for the API's default. */
  amount: number | string;
  unit: keyof typeof unitSeconds;
}

export const defaultLifetime: Lifetime = { amount: "", unit: "days" };

export function secondsOf({ amount, unit }: Lifetime): number | undefined {
  return Number(amount) * unitSeconds[unit] || undefined;
}

interface Props {
  label: string;
  error?: string;
  value: Lifetime;
  onChange: (lifetime: Lifetime) => void;
}

export function LifetimeInput({ label, error, value, onChange }: Props) {
  return (
    <Group gap="xs" align="flex-start">
      <NumberInput
        label={label}
        placeholder="30 days by default"
        flex="1 1 7rem"
        min={1}
        hideControls
        allowDecimal={false}
        allowNegative={false}
        error={error}
        value={value.amount}
        onChange={(amount) => onChange({ ...value, amount })}
      />
      <Select
        label="Unit"
        w={110}
        data={Object.keys(unitSeconds)}
        value={value.unit}
        onChange={(unit) => onChange({ ...value, unit: unit as Lifetime["unit"] })}
      />
    </Group>
  );
}
