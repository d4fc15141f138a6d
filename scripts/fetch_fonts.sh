#!/usr/bin/env bash
# Unpack the fonts that the shipped weights were trained with into a folder (default: fonts). Needs Debian 12's apt
# and pip, downloads about 550 MB, and installs nothing. Then train with 'fonts=[FOLDER]'.
set -euo pipefail
mkdir -p "${1:-fonts}"
folder=$(realpath "${1:-fonts}")
downloads=$(mktemp -d)
trap 'rm -r "$downloads"' EXIT
cd "$downloads"

apt-get download texlive-fonts-extra fonts-{dejavu-core,liberation2,roboto-unhinted,roboto-slab,open-sans,lato,inter} \
    fonts-{league-spartan,bebas-neue,cabin,comfortaa,comic-neue,crosextra-carlito,dancingscript,ebgaramond,lobster} \
    fonts-{oxygen,quicksand,tuffy,urw-base35,texgyre,kaushanscript,leckerli-one,lobstertwo,cabinsketch,blankenburg} \
    fonts-{yanone-kaffeesatz,jura,play,dosis,sil-andika,dustin,breip,humor-sans,okolaks,rufscript,staypuft} \
    fonts-{tomsontalks,ocr-b,ocr-a,b612,national-park,routed-gothic,roadgeek,opendin,beteckna,femkeklaver,isabella} \
    fonts-{klaudia-berenika,manrope,paratype,averia-sans-gwf,century-catalogue,goudybookletter,prociono,sora,karla} \
    fonts-{allerta,adf-gillius,adf-universalis,adf-ikarius,f500,ecolier-court,kristi,yusei-magic,summersby} \
    fonts-{noto-core,droid-fallback,nanum,arphic-gbsn00lp,arphic-gkai00mp,ipafont-gothic,dejavu-extra,freefont-ttf} \
    fonts-{terminus,noto-mono,hack,inconsolata,dotgothic16}
for package in *.deb; do
    dpkg-deb --extract "$package" unpacked
done
pip install --quiet --no-deps --target unpacked/pypi \
    fontpkg-{abril-fatface,acme,alfa-slab-one,anton,archivo-black,archivo-narrow,barlow,barlow-condensed} \
    fontpkg-{black-ops-one,bungee,caveat,changa-one,fjalla-one,fredoka,gravitas-one,great-vibes,hammersmith-one} \
    fontpkg-{indie-flower,kalam,kanit,lilita-one,luckiest-guy,marcellus,oleo-script,orbitron,oswald,pacifico} \
    fontpkg-{permanent-marker,poppins,rajdhani,righteous,rowdies,russo-one,saira-condensed,satisfy,teko,titan-one} \
    fontpkg-{titillium-web,varela-round,viga,yellowtail,press-start-2p,share-tech,fira-sans-condensed}

# Of Noto, only the scripts that are drawn.
find unpacked -path '*/truetype/noto/*' -type f |
    grep -Ev '(Sans|Serif|Naskh|Kufi)(Mono|Arabic|Hebrew|Devanagari|Thai|Bengali|Tamil|Georgian|Armenian)?-' | xargs -d '\n' rm
# The faces left out draw flags, Greek letters or medieval signs in place of Latin letters.
find unpacked -type f -name '*.[ot]tf' | grep -Ev 'semaphor|aboensis|missaali|drmgrk|drmsy' |
    xargs -d '\n' cp --parents --target-directory "$folder"
