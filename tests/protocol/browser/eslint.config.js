import javascript from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  { ignores: ["**/eslint.config.js"] },
  javascript.configs.recommended,
  ...typescript.configs.strictTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "max-len": ["error", 100],
      "no-undef": "off", // tsc knows what is defined.
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
  {
    files: ["protocol/html/page/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      // Users' text must never be parsed as markup.
      "no-restricted-properties": ["error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) => ({ property }))],
    },
  },
];
