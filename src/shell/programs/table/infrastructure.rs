//! Programs that act on containers, clusters, cloud accounts and other machines.

use crate::shell::programs::spec::InvocationKind::{Container, Launched, Remote};
use crate::shell::programs::spec::{FileOperands, ProgramSpec, Traits, UNTIL_SEPARATOR, define};

const CONTAINER_OPTIONS: &str = "\
    env|e= env-file= user|u= workdir|w= volume|v= publish|p= name= label|l= \
    entrypoint=@entrypoint interactive|i tty|t detach|d privileged rm pull= cap-add= cap-drop= \
    quiet|q";
const CONTAINER_RUN: ProgramSpec = define(
    "run",
    "network|net= mount= platform= memory|m= cpus= cpu-shares|c= gpus= add-host= \
     hostname|h= attach|a= device= dns= expose= restart= security-opt= shm-size= \
     tmpfs= ulimit= volumes-from= ipc= pid= userns= runtime= link= log-driver= \
     log-opt= group-add= health-cmd= stop-signal= sysctl= cidfile= publish-all|P \
     init read-only",
)
.with_shared_options(CONTAINER_OPTIONS)
.wrap_command(Container, 1);
const CONTAINER_EXEC: ProgramSpec = define("exec", "detach-keys= index= no-tty|no-TTY|T")
    .with_shared_options(CONTAINER_OPTIONS)
    .wrap_command(Container, 1);
const CONTAINER_REMOVE: ProgramSpec = define("rm remove", "force|f volumes|v link|l");
const PRUNE: ProgramSpec = define("prune", "all|a force|f volumes filter=");
const BUILD: ProgramSpec = define(
    "build",
    "tag|t= file|f= build-arg= target= platform= output|o= quiet|q",
);
const LOGS: ProgramSpec = define("logs", "follow|f tail|n= since= timestamps|t");

const COMPOSE_OPTIONS: &str = "\
    file|f= project-name|p= profile= env-file= project-directory= progress= ansi= parallel= \
    dry-run@dry-run";
const COMPOSE_SUBCOMMANDS: &[ProgramSpec] = &[
    define(
        "run",
        "no-tty|no-TTY|T no-deps build service-ports|P use-aliases remove-orphans",
    )
    .with_shared_options(CONTAINER_OPTIONS)
    .wrap_command(Container, 1),
    CONTAINER_EXEC,
    LOGS,
    define(
        "up",
        "detach|d renew-anon-volumes|V timeout|t= scale= pull=",
    ),
    define("down", "volumes|v rmi= timeout|t= remove-orphans"),
    define("rm", "force|f stop|s volumes|v"),
];

const DOCKER_SUBCOMMANDS: &[ProgramSpec] = &[
    CONTAINER_RUN,
    CONTAINER_EXEC,
    CONTAINER_REMOVE,
    BUILD,
    LOGS,
    define("compose", COMPOSE_OPTIONS).with_subcommands(COMPOSE_SUBCOMMANDS),
    define("container", "").with_subcommands(&[
        CONTAINER_RUN,
        CONTAINER_EXEC,
        CONTAINER_REMOVE,
        LOGS,
        PRUNE,
    ]),
    define("image", "").with_subcommands(&[CONTAINER_REMOVE, BUILD, PRUNE]),
    define("volume", "").with_subcommands(&[CONTAINER_REMOVE, PRUNE]),
    define("network", "").with_subcommands(&[CONTAINER_REMOVE, PRUNE]),
    define("system", "").with_subcommands(&[PRUNE]),
    define("builder buildx", "").with_subcommands(&[BUILD, PRUNE]),
    define("rmi", "force|f"),
    define("ps", "all|a quiet|q filter|f= format= last|n="),
    define("push", "all-tags|a quiet|q"),
    define("kill", "signal|s="),
    define("login", "username|u= password|p="),
];

const KUBECTL_SUBCOMMANDS: &[ProgramSpec] = &[
    define("exec", "stdin|i tty|t quiet|q pod-running-timeout=").wrap_command(Container, 1),
    define(
        "run",
        "stdin|i tty|t image= restart= env= labels|l= rm command",
    )
    .wrap_command(Container, UNTIL_SEPARATOR)
    .with_traits(&[Traits::RECOMMENDABLE]),
    define("logs", "follow|f previous|p tail= since="),
    define("patch", "patch|p= type="),
    define("get", "watch|w label-columns|L= sort-by="),
    define("delete", "grace-period= timeout= cascade=? interactive|i"),
    define("scale", "replicas="),
];

pub(super) const PROGRAMS: &[ProgramSpec] = &[
    define(
        "docker podman nerdctl",
        "context|c= host|H= log-level|l= config= debug|D tls tlsverify",
    )
    .with_subcommands(DOCKER_SUBCOMMANDS),
    define("docker-compose podman-compose", "context|c= host|H=")
        .with_shared_options(COMPOSE_OPTIONS)
        .with_subcommands(COMPOSE_SUBCOMMANDS),
    define(
        "kubectl oc",
        "namespace|n= context= kubeconfig= cluster= user= server|s= token= as= \
         request-timeout= container|c= output|o= selector|l= field-selector= \
         filename|f= kustomize|k= recursive|R all-namespaces|A all force dry-run=?",
    )
    .with_traits(&[Traits::GLOBAL_OPTIONS])
    .with_subcommands(KUBECTL_SUBCOMMANDS),
    define(
        "helm",
        "namespace|n= kube-context= kubeconfig= values|f= set= set-string= version= \
         timeout= output|o= install|i all-namespaces|A all|a generate-name|g dry-run=?",
    ),
    define(
        "terraform tofu",
        "chdir=@directory var= var-file= target= replace= out= state= backend-config=",
    )
    .with_traits(&[Traits::SINGLE_DASH]),
    define("packer", "").with_traits(&[Traits::SINGLE_DASH]),
    define("pulumi", "cwd|C=@directory stack|s= yes|y skip-preview|f"),
    define("aws", "profile= region= output= query= endpoint-url="),
    define(
        "gcloud",
        "project= account= configuration= region= zone= quiet|q",
    ),
    define(
        "az",
        "resource-group|g= name|n= subscription= output|o= yes|y",
    ),
    define("heroku", "app|a= remote|r=")
        .with_traits(&[Traits::GLOBAL_OPTIONS])
        .with_subcommands(&[
            define(
                "run run:detached",
                "size|s= env|e= type= exit-code|x no-tty no-notify",
            )
            .wrap_command(Remote, 0)
            .with_traits(&[Traits::RECOMMENDABLE]),
            define("local:run", "env|e= port|p=")
                .wrap_command(Launched, 0)
                .with_traits(&[Traits::RECOMMENDABLE]),
        ]),
    // Both pass `artisan`, `composer`, `npm` and the like on to the container.
    define("ddev sail", "")
        .wrap_command(Container, 0)
        .with_traits(&[Traits::RECOMMENDABLE])
        .with_subcommands(&[
            define("exec .", "service|s= dir|d= user|u= quiet|q raw").wrap_command(Container, 0)
        ]),
    define("devcontainer", "")
        .with_traits(&[Traits::RECOMMENDABLE])
        .with_subcommands(&[define(
            "exec",
            "workspace-folder= config= container-id= id-label= remote-env= docker-path= log-level=",
        )
        .wrap_command(Container, 0)]),
    define("vagrant", "")
        .with_traits(&[Traits::RECOMMENDABLE])
        .with_subcommands(&[define("ssh", "command|c=@script").wrap_script(Remote, 1)]),
    define("fly flyctl", "app|a= config|c=")
        .with_traits(&[Traits::GLOBAL_OPTIONS, Traits::RECOMMENDABLE])
        .with_subcommands(&[define("ssh", "").with_subcommands(&[define(
            "console",
            "command|C=@script user|u= machine=",
        )
        .wrap_script(Remote, 1)])]),
    define(
        "ssh",
        "B= b= c= D= E= e= F= I= i= J= L= l= m= O= o= P= p= Q= R= S= W= w= 4 6 A a C f \
         G g K k M N n q s T t V v X x Y y",
    )
    .wrap_script(Remote, 1)
    .with_traits(&[Traits::RUNNER]),
    define("scp", "c= D= F= i= J= l= o= P= S= X=").with_files(FileOperands::Synchronize),
    define(
        "rsync",
        "archive|a recursive|r verbose|v compress|z quiet|q update|u checksum|c \
         human-readable|h dry-run|n@dry-run list-only@dry-run delete|del@delete \
         delete-before@delete delete-during@delete delete-delay@delete \
         delete-after@delete delete-excluded@delete remove-source-files@move rsh|e= \
         exclude= include= exclude-from= include-from= filter|f= files-from= \
         rsync-path= chmod= chown= link-dest= copy-dest= compare-dest= backup-dir= \
         suffix= temp-dir|T= partial-dir= log-file= password-file= port= timeout= \
         bwlimit= max-size= min-size= block-size|B= info= out-format=",
    )
    .with_files(FileOperands::Synchronize),
    define(
        "curl",
        "request|X= header|H=@upload data|d|data-ascii=@upload data-binary=@upload \
         data-raw= data-urlencode=@upload json=@upload form|F=@upload form-string= \
         upload-file|T=@input config|K=@input output|o=@output dump-header|D=@output \
         user|u= user-agent|A= cookie|b= cookie-jar|c= referer|e= max-time|m= \
         connect-timeout= retry= write-out|w= proxy|x= proxy-user|U= cert|E= key= \
         cacert= range|r= continue-at|C= url= resolve= insecure|k location|L silent|s \
         show-error|S fail|f include|i head|I verbose|v get|G remote-name|O no-buffer|N",
    ),
    define(
        "wget",
        "output-document|O=@output output-file|o=@output directory-prefix|P= \
         input-file|i=@input post-file=@input body-file=@input post-data= body-data= \
         method= header= user-agent|U= tries|t= timeout|T= execute|e= level|l= \
         accept|A= reject|R= n= quiet|q continue|c recursive|r verbose|v",
    ),
];
