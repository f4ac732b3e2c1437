import { Button, FileButton, Stack, Textarea, type TextareaProps } from "@mantine/core";
import { IconUpload } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { readText } from "@/lib/readText";

interface Props extends Omit<TextareaProps, "onChange"> {
  /** Offers to read the value from a file. */
  file?: boolean;
  onChange: (value: string) => void;
}

/** A masked text area: a password field would drop the line breaks of a pasted key. */
export function SecretValueInput({ file, onChange, error, ...input }: Props) {
  const read = useMutation({ mutationFn: readText, onSuccess: onChange, meta: { refresh: false } });
  return (
    <Stack gap={6} align="flex-start">
      <Textarea
        w="100%"
        rows={file ? 4 : 2}
        autoComplete="off"
        spellCheck={false}
        styles={{ input: input.value ? { WebkitTextSecurity: "disc" } : {} }}
        error={read.error?.message ?? error}
        onChange={(event) => onChange(event.currentTarget.value)}
        {...input}
      />
      {file && (
        <FileButton onChange={(chosen) => chosen && read.mutate(chosen)}>
          {(props) => (
            <Button {...props} size="xs" variant="default" leftSection={<IconUpload size={14} aria-hidden />}>
              Choose a file
            </Button>
          )}
        </FileButton>
      )}
    </Stack>
  );
}
