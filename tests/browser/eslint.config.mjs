// For the viewer and its tests. Run it from the root of the repository, as `run.sh` does.

import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      // The type check knows the browser's names, and so finds those that are not defined.
      "no-undef": "off",
      eqeqeq: "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "max-len": ["error", 180],
      "max-lines": ["error", 260],
      "max-lines-per-function": ["error", 50],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: "The game's text must stay text." })),
      ],
    },
  },
];
