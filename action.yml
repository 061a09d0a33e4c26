name: onsoc-verify
description: Prove that built code keeps its secrets out of DRAM, and upload the findings as SARIF.
branding:
  icon: lock
  color: blue

inputs:
  files:
    description: The ELF files and archives to check. One path or shell pattern on each line.
    required: true
  entries:
    description: Functions to check instead of those that the files declare. One entry on each line.
    default: ''
  policy:
    description: A file of entries, or the name of a ready policy.
    default: ''
  options:
    description: More options for onsoc-verify, such as --allow=store. One on each line.
    default: ''
  sarif-file:
    description: Where to write the report.
    default: onsoc.sarif
  upload:
    description: Whether to upload it to code scanning, which takes the security-events permission.
    default: 'true'
  category:
    description: Tells this upload from others for the same commit.
    default: onsoc

outputs:
  verdict:
    description: The worst verdict, which is proved, unknown or leaks.
    value: ${{ steps.verify.outputs.verdict }}

runs:
  using: composite
  steps:
    - name: Look for onsoc-verify
      id: find
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/github/get-verifier" find'

    - name: Restore an earlier build of it
      id: cache
      if: steps.find.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.find.outputs.prefix }}
        key: ${{ steps.find.outputs.key }}

    - name: Build it
      if: steps.find.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/github/get-verifier" build'

    # Now, since a job that goes on to find a leak would save nothing at its end.
    - name: Keep the build
      if: steps.find.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.find.outputs.prefix }}
        key: ${{ steps.find.outputs.key }}

    - name: Verify
      id: verify
      shell: bash
      env:
        FILES: ${{ inputs.files }}
        ENTRIES: ${{ inputs.entries }}
        POLICY: ${{ inputs.policy }}
        OPTIONS: ${{ inputs.options }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: '"$GITHUB_ACTION_PATH/packaging/github/verify"'

    - name: Upload the report
      if: ${{ !cancelled() && inputs.upload == 'true' && steps.verify.outputs.verdict != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ inputs.sarif-file }}
        category: ${{ inputs.category }}
