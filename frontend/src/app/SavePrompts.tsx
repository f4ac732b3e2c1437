import { useSyncExternalStore } from "react";
import { prompts } from "@/api/review";
import { lazyDialog } from "@/components/lazyDialog";
import { LeaveBlocker } from "./LeaveBlocker";

const PromptDialog = lazyDialog(async () => (await import("./PromptDialog")).PromptDialog);

/** Shows what any save has to ask or offer. It belongs to the shell, since a removal leaves the page that made it. */
export function SavePrompts() {
  const prompt = useSyncExternalStore(prompts.subscribe, prompts.first);
  return (
    <>
      {prompt && <PromptDialog key={JSON.stringify(prompt)} prompt={prompt} />}
      <LeaveBlocker />
    </>
  );
}
