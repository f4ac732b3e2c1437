import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const backend = process.env.LOADOUT_URL ?? "http://127.0.0.1:8080";

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  // The server swaps this for a fresh nonce in each reply.
  html: { cspNonce: "LOADOUT_STYLE_NONCE" },
  build: {
    // Emptying it removes its .gitkeep, which go:embed needs; public/ puts that back.
    outDir: "../backend/internal/web/dist",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    // The API viewer is one large chunk, loaded only by its own page.
    chunkSizeWarningLimit: 1600,
  },
  server: { proxy: { "/api/": { target: backend }, "/openapi.json": { target: backend } } },
});
