import { lazyDialog } from "@/components/lazyDialog";

// Most visits start on this page, and open none of its forms.
export const ServerDialog = lazyDialog(async () => (await import("@/components/server/ServerDialog")).ServerDialog);
export const CredentialDialog = lazyDialog(
  async () => (await import("@/components/server/CredentialDialog")).CredentialDialog,
);
export const RefsDialog = lazyDialog(async () => (await import("./RefsDialog")).RefsDialog);
