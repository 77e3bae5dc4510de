import js from "@eslint/js";

export default [
  js.configs.recommended,
  // The type checker reports unknown names, and unlike this rule it sees what the shared half of a bridge defines.
  { rules: { "no-undef": "off", eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["crates/runner/src/bridge.js"], languageOptions: { sourceType: "script" } },
];
