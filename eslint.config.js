import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist", "target", "test-results"] },
  js.configs.recommended,
  typescript.configs.strict,
  {
    // The type checker already knows each environment's globals.
    rules: { "no-undef": "off" },
  },
);
