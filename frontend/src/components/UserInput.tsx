import { Autocomplete } from "@mantine/core";
import { useUserEmails } from "@/hooks/useUserEmails";

interface Props {
  label: string;
  description?: string;
  error?: string;
  value?: string;
  onChange: (email: string) => void;
}

export function UserInput({ value = "", ...input }: Props) {
  return (
    <Autocomplete
      placeholder="name@example.com"
      spellCheck={false}
      data={useUserEmails(value)}
      value={value}
      {...input}
    />
  );
}
