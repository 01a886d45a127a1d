# Runs the curator as a scheduled task that starts within a minute whenever it is not running.
# From an elevated PowerShell: .\register-task.ps1 -Credential PLANT\curator
param(
    [Parameter(Mandatory)] [pscredential] $Credential,
    [string] $Folder = 'C:\mes-curator'
)
$ErrorActionPreference = 'Stop'

# A task has no log of its own, so cmd appends standard error to a file.
$command = '/c ""{0}\venv\Scripts\curator.exe" run 2>> "{0}\curator.log""' -f $Folder
$task = @{
    TaskName = 'MES Curator'
    Action   = New-ScheduledTaskAction -Execute 'cmd.exe' -Argument $command -WorkingDirectory "$Folder\plant"
    Trigger  = New-ScheduledTaskTrigger -Once -At (Get-Date) -RepetitionInterval (New-TimeSpan -Minutes 1)
    # By default Windows ends a task after three days.
    Settings = New-ScheduledTaskSettingsSet -MultipleInstances IgnoreNew -StartWhenAvailable -ExecutionTimeLimit ([TimeSpan]::Zero)
    User     = $Credential.UserName
    Password = $Credential.GetNetworkCredential().Password
}
Register-ScheduledTask @task -Force
