import { Button, Group, TextInput } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { ActionButton } from "@/components/ActionButton";
import { Dialog } from "@/components/Dialog";

/** Opens a ref that nothing asks for yet, so that it can be bound or opted out of in advance. */
export function BindRefButton({ denied, onChosen }: { denied?: string; onChosen: (ref: string) => void }) {
  const [ref, setRef] = useState("");
  function dialog(close: () => void) {
    function submit() {
      close();
      onChosen(ref);
      setRef("");
    }
    const footer = (
      <Group gap="xs" justify="flex-end">
        <Button variant="default" onClick={close}>
          Cancel
        </Button>
        <Button type="submit" disabled={!ref}>
          Continue
        </Button>
      </Group>
    );
    return (
      <Dialog title="Add binding" size={420} onClose={close} onSubmit={submit} footer={footer}>
        <TextInput
          label="Ref"
          description="The logical ID that flows, profiles and environments ask for."
          placeholder="github"
          data-autofocus
          value={ref}
          onChange={(event) => setRef(event.currentTarget.value.trim())}
        />
      </Dialog>
    );
  }
  return (
    <ActionButton icon={IconPlus} denied={denied} dialog={dialog}>
      Add binding
    </ActionButton>
  );
}
