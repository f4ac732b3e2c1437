import { Button, Group, Text, TextInput, UnstyledButton } from "@mantine/core";
import { IconFile, IconPlus, IconTrash } from "@tabler/icons-react";
import { useMemo, useState } from "react";
import { fieldError } from "@/api/problem";
import { IconButton } from "@/components/ActionButton";
import { Badge, Dot } from "@/components/Badge";
import { FormDialog } from "@/components/FormDialog";
import { Mono } from "@/components/Mono";
import { ProblemNotice } from "@/components/ProblemNotice";
import { useForm } from "@/hooks/useForm";
import { useSearchParam } from "@/hooks/useSearchParam";
import { count } from "@/lib/format";
import frame from "../editor/Editor.module.css";
import { useEditor } from "../editor/useEditor";
import { type Caret, CodeEditor } from "./CodeEditor";
import classes from "./Files.module.css";

const byDepthThenName = (one: string, other: string) =>
  Number(one.includes("/")) - Number(other.includes("/")) || one.localeCompare(other);

export function FilesPage() {
  const { files, published, writeFile, removeFile, check, manifest, denied } = useEditor();
  const errors = check.data?.errors ?? [];
  const paths = Object.keys(files).sort(byDepthThenName);
  const [wanted, open] = useSearchParam("file");
  const [flowId] = useSearchParam("flow");
  const [first] = useState(errors[0]?.file ?? manifest?.flows.find(({ id }) => id === flowId)?.path);
  const path =
    [wanted, first, "package.yaml"].find((candidate) => candidate && paths.includes(candidate)) ?? paths[0] ?? "";
  const [caret, setCaret] = useState<Caret & { file?: string }>();
  const ownErrors = useMemo(() => check.data?.errors.filter(({ file }) => file === path) ?? [], [check.data, path]);
  const retry = (
    <Button size="xs" variant="default" onClick={() => check.refetch()}>
      Try again
    </Button>
  );
  return (
    <div className={frame.split}>
      <nav aria-label="Files" className={`${frame.side} ${classes.files}`}>
        <Group justify="space-between" pl={8} mb={4}>
          <Text size="xs" c="dimmed" fw={500}>
            Files
          </Text>
          <IconButton
            label="Add file"
            icon={IconPlus}
            denied={denied}
            dialog={(close) => <AddFileDialog onAdded={open} onClose={close} />}
          />
        </Group>
        {paths.map((other) => (
          <UnstyledButton
            key={other}
            className={classes.file}
            aria-current={other === path || undefined}
            onClick={() => open(other)}
          >
            <IconFile size={15} aria-hidden />
            <span className={classes.path}>{other}</span>
            {errors.some(({ file }) => file === other) ? (
              <Dot tone="bad" />
            ) : (
              files[other] !== published[other] && <Dot tone="warn" />
            )}
          </UnstyledButton>
        ))}
      </nav>
      <div className={`${frame.main} ${classes.pane}`}>
        <Group className={classes.bar} gap="xs">
          <Mono flex="1 1 auto" miw={0}>
            {path}
          </Mono>
          <span role="status">
            {check.error && <Badge tone="warn">Not checked</Badge>}
            {check.data &&
              (errors.length > 0 ? (
                <Badge tone="bad">{count(errors.length, "error")}</Badge>
              ) : (
                <Badge tone="good">Valid</Badge>
              ))}
          </span>
          {path && (
            <IconButton label={`Remove ${path}`} icon={IconTrash} denied={denied} onClick={() => removeFile(path)} />
          )}
        </Group>
        <CodeEditor
          key={path}
          path={path}
          value={files[path] ?? ""}
          readOnly={!!denied || !path}
          errors={ownErrors}
          caret={caret?.file === path ? caret : undefined}
          onChange={(typed) => writeFile(path, typed)}
        />
        <ProblemNotice error={check.error} action={retry} />
        {errors.length > 0 && (
          <ul className={classes.errors} aria-label="Errors">
            {errors.map((error) => (
              <li key={JSON.stringify(error)}>
                <UnstyledButton
                  onClick={() => {
                    open(error.file ?? path);
                    setCaret({ ...error });
                  }}
                >
                  <Mono c="var(--bad)">{[error.file, error.line, error.column].filter(Boolean).join(":")}</Mono>{" "}
                  {error.message}
                </UnstyledButton>
              </li>
            ))}
          </ul>
        )}
      </div>
    </div>
  );
}

function AddFileDialog({ onAdded, onClose }: { onAdded: (path: string) => void; onClose: () => void }) {
  const { files, writeFile } = useEditor();
  const form = useForm({
    initial: { path: "" },
    async save(values) {
      const path = values.path.trim();
      if (!path || Object.hasOwn(files, path))
        throw fieldError("path", path ? "the package already has this file" : "is missing");
      writeFile(path, "");
      onAdded(path);
    },
    onSaved: onClose,
  });
  return (
    <FormDialog title="Add file" size={440} submitLabel="Add" form={form} onClose={onClose}>
      <TextInput
        label="Path"
        description="From the top of the package's folder."
        placeholder="prompts/review.md"
        spellCheck={false}
        data-autofocus
        {...form.text("path")}
      />
    </FormDialog>
  );
}
