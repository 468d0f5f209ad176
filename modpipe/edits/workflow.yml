# Checks and packs the mod on every push, and makes a release of each tag that starts with v.
# Set the repository variable MODPIPE_SOURCE to what pip should install, such as git+ADDRESS@COMMIT.
name: Pack

on:
  push:
  pull_request:

permissions:
  contents: read

env:
  MOD: THE_MOD
  PACK: THE_PACK

jobs:
  pack:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install modpipe
        env:
          SOURCE: ${{ vars.MODPIPE_SOURCE }}
        run: pip install "${SOURCE:?Set the repository variable MODPIPE_SOURCE}"
      - name: Check
        run: modpipe check "./$MOD" --allow . --strict --deep --format github
      - name: Pack
        run: modpipe pack "./$MOD" --allow . -o "$RUNNER_TEMP/new/$PACK"
      - name: Write the release notes
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          if gh release download --pattern "$PACK" --dir "$RUNNER_TEMP/old"; then
            modpipe diff "$RUNNER_TEMP/old/$PACK" "$RUNNER_TEMP/new/$PACK" --format markdown
          else
            echo "The first release."
          fi | tee "$RUNNER_TEMP/new/notes.md" >> "$GITHUB_STEP_SUMMARY"
        shell: bash
      - uses: actions/upload-artifact@v4
        with:
          name: pack
          path: ${{ runner.temp }}/new

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: pack
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: pack
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" "./$PACK" --notes-file notes.md
