import { lazy, Suspense, useSyncExternalStore } from "react";
import { prompts } from "@/api/review";

const PromptDialog = lazy(() => import("./PromptDialog").then(({ PromptDialog }) => ({ default: PromptDialog })));

/** Shows what any save has to ask or offer. It belongs to the shell, since a removal leaves the page that made it. */
export function SavePrompts() {
  const prompt = useSyncExternalStore(prompts.subscribe, prompts.first);
  return <Suspense>{prompt && <PromptDialog key={JSON.stringify(prompt)} prompt={prompt} />}</Suspense>;
}
