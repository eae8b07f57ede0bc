# Copy this to .github/workflows/. It needs a runner with a GPU, and gpuconform on its PATH.
name: GPU numerics

# Not on pull_request: that would run the code of any fork on your machine.
on:
  push:
  schedule:
    - cron: "0 3 * * *" # drivers and libraries change without a commit

permissions:
  contents: read

jobs:
  conform:
    runs-on: [self-hosted, linux, gpu] # your runner's labels
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4

      # To test your own kernels, build them here and add --worker.
      - name: Test
        run: gpuconform --require-gpu --trace --report results

      - name: Summarise
        if: ${{ !cancelled() && hashFiles('results/results.jsonl') != '' }}
        run: gpuconform report results --markdown >> "$GITHUB_STEP_SUMMARY"

      - name: Keep the records and the page
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: gpuconform
          path: results

      - name: Fetch the last good run
        if: ${{ !cancelled() }}
        uses: actions/cache/restore@v4
        with:
          path: baseline
          key: gpuconform-${{ github.run_id }}
          restore-keys: gpuconform-

      # To accept a regression, delete the gpuconform-* caches.
      - name: Compare
        if: ${{ !cancelled() && hashFiles('baseline/results.jsonl') != '' && hashFiles('results/results.jsonl') != '' }}
        run: gpuconform diff baseline results --markdown >> "$GITHUB_STEP_SUMMARY"

      # The last two steps run only if all before them passed.
      - name: Make this run the baseline
        run: mkdir -p baseline && cp results/results.jsonl baseline/

      - name: Store the baseline
        if: ${{ github.ref == 'refs/heads/main' }}
        uses: actions/cache/save@v4
        with:
          path: baseline
          key: gpuconform-${{ github.run_id }}
