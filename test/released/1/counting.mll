```mll
likelihood: l
counts: {signal: [3], background: [2]}
---
limit: mu
likelihood: l
```
